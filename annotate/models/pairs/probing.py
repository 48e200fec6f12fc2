"""Runs every shallow method on a labelled set of sentence pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from annotate.errors import InputError
from annotate.files import AnyPath
from annotate.messages import Progress, counted, tracked
from annotate.models.embeddings import Embedder
from annotate.models.pairs.data import LabelledPairs, read_labelled
from annotate.models.pairs.differences import difference_table
from annotate.models.pairs.lsa import EXACT, Space, gloss_documents, lsa, text_documents
from annotate.models.pairs.methods.baselines import hypothesis_only, majority, word_swap
from annotate.models.pairs.methods.bestgen import bestgen, default_settings, search_settings
from annotate.models.pairs.methods.similarity import (
    additive,
    calibrate,
    lemma_overlap,
    mean_max_sim,
    word_overlap,
)
from annotate.models.pairs.methods.stacked import shallow_features, stacked, with_embeddings
from annotate.models.pairs.result import Probe
from annotate.models.pairs.scores import score, shared_sentences
from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import Pair, analyse_pairs
from annotate.tables.frames import AnyTable, table_path, table_paths
from annotate.wordnet.lexicon import WordNet
from annotate.wordnet.reader import read_wordnet

FOLDS = 5
MAX_SEED = 2**32 - 1
_MIN_SWAPS = 10
# On tables of this size, more threads gain little, and on a busy machine they lose a lot.
_THREADS = 1
_MIN_FOLD = 4

Method = Callable[[Split], Floats]


@dataclass(frozen=True)
class WordResources:
    """What the methods know of words, beyond the pairs themselves."""

    space: Space | None = None
    wordnet: WordNet | None = None
    embedder: Embedder | None = None
    notes: tuple[str, ...] = ()


def load_resources(
    wordnet: Path | None,
    corpus: Sequence[Path] = (),
    *,
    embeddings: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> WordResources:
    embedder = Embedder(embeddings) if embeddings else None
    lexicon = read_wordnet(wordnet, progress=progress) if wordnet else None
    notes: list[str] = []
    space = None
    if corpus:
        space = lsa(text_documents(corpus, notes), ", ".join(map(str, corpus)), seed=seed)
    elif lexicon:
        space = lsa(gloss_documents(lexicon), str(wordnet), seed=seed)
    return WordResources(space, lexicon, embedder, tuple(notes))


def probe(
    train: "AnyTable | Sequence[AnyTable]",
    target: str,
    *,
    test: "AnyTable | None" = None,
    columns: Sequence[str] | None = None,
    kind: str | None = None,
    wordnet: AnyPath | None = None,
    corpus: AnyPath | Sequence[AnyPath] = (),
    embeddings: str | None = None,
    search: bool = False,
    folds: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Probe:
    """Fit each method on `train`, and score it on `test`, or else by cross-validation.

    `kind` is "regression" or "classification"; by default, a target of numbers is a regression.
    LSA learns from `corpus`, or else from the glosses in `wordnet`. Test sentences help to choose
    the difference table's columns and axes, as in the paper; test labels only score.
    `embeddings` names an ONNX model on the hub, or its folder.

    >>> annotate.models.probe("problems.csv", "label", folds=2).scores["hypothesis_only"]
    1.0
    """
    held = None if test is None else table_path(test, "test")
    if folds is not None and (held or folds < 2):
        raise InputError("Give --folds as 2 or more, and only without --test.")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed is {seed}. Give one from 0 to {MAX_SEED}.")
    data = read_labelled(table_paths(train, "train"), target, held, columns=columns, kind=kind)
    folder = Path(wordnet) if wordnet else None
    with threadpool_limits(_THREADS):
        resources = load_resources(
            folder, _paths(corpus), embeddings=embeddings, seed=seed, progress=progress
        )
    return run_methods(
        data, resources, search=search, folds=folds or FOLDS, seed=seed, progress=progress
    )


def run_methods(
    data: LabelledPairs,
    resources: WordResources,
    *,
    search: bool = False,
    folds: int = FOLDS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Probe:
    pairs, numeric = analyse_pairs(data.texts), not data.classes
    train, test = np.split(np.arange(len(pairs)), [data.training])
    whole = Split(train, test, data.labels[train], numeric, seed)
    folds = min(folds, len(train) // _MIN_FOLD)
    splits = [whole] if len(test) else [fold for fold, _ in whole.folds(folds)]
    labels = np.concatenate([data.labels[split.test] for split in splits])

    stepwise: list[dict[str, float]] = []
    methods = _methods(pairs, resources, numeric, search, stepwise, progress)
    scores, left_out = {}, {}
    if not resources.space:
        left_out = dict.fromkeys(("add", "meanmaxsim"), "LSA needs --wordnet DIR or --corpus FILE.")
    for name, method in tracked(methods.items(), "Fitting", progress):
        with threadpool_limits(_THREADS):
            predicted = np.concatenate([method(split) for split in splits])
        covered = ~np.isnan(predicted)
        if name == "word_swap" and covered.sum() < _MIN_SWAPS:
            left_out[name] = (
                f"It needs {_MIN_SWAPS} test pairs whose one changed word was also swapped in "
                f"training, and found {covered.sum()}."
            )
        else:
            scores[name] = score(predicted[covered], labels[covered], numeric=numeric)
    return Probe(
        target=data.target,
        classes=data.classes,
        training_pairs=len(train),
        test_pairs=len(labels),
        folds=None if len(test) else folds,
        methods=scores,
        left_out=left_out,
        overlap=shared_sentences(pairs, splits),
        stepwise=tuple(stepwise),
        simulated=data.simulated,
        notes=(*data.notes, *resources.notes, *_notes(pairs, resources)),
    )


def _methods(
    pairs: list[Pair],
    resources: WordResources,
    numeric: bool,
    search: bool,
    stepwise: list[dict[str, float]],
    progress: Progress | None,
) -> dict[str, Method]:
    """Work out once whatever needs no label, for all the folds."""
    space, table = resources.space or EXACT, difference_table(pairs)
    similarity = np.array([mean_max_sim(pair, space) for pair in pairs])
    features = shallow_features(pairs, table, space, resources.wordnet, numeric=numeric)

    def papers_model(split: Split) -> Floats:
        settings = (
            search_settings(table, similarity, split, progress)
            if search
            else default_settings(split, len(pairs))
        )
        predicted, size = bestgen(table, similarity, split, settings)
        stepwise.append(size)
        return predicted

    methods: dict[str, Method] = {} if numeric else {"majority": majority}
    methods["hypothesis_only"] = partial(hypothesis_only, pairs)
    methods["wo"] = lambda split: calibrate(word_overlap(pairs, split.train), split)
    methods["swl"] = partial(calibrate, np.array([lemma_overlap(pair) for pair in pairs]))
    if resources.space:
        methods["add"] = partial(calibrate, np.array([additive(pair, space) for pair in pairs]))
        methods["meanmaxsim"] = partial(calibrate, similarity)
    methods["regression" if numeric else "discriminant"] = papers_model
    methods["stacked"] = partial(stacked, features)
    if resources.embedder:
        neural = with_embeddings(features, pairs, resources.embedder)
        methods["stacked_embeddings"] = partial(stacked, neural)
    methods["word_swap"] = partial(word_swap, pairs)
    return methods


def _notes(pairs: list[Pair], resources: WordResources) -> list[str]:
    notes = []
    if resources.space:
        words = [lemma for pair in pairs for side in pair for lemma in side.content]
        known = sum(lemma in resources.space.rows for lemma in words) / max(len(words), 1)
        lemmas, dimensions = resources.space.matrix.shape
        notes.append(
            f"LSA: {counted(lemmas, 'lemma')} in {dimensions} dimensions, which cover {known:.1%} "
            "of the pairs' content words."
        )
    else:
        notes.append("Without LSA, the CA and stacked models match only identical lemmas.")
    if not resources.wordnet:
        notes.append("Without --wordnet, the stacked model knows no synonyms or antonyms.")
    return notes


def _paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]
