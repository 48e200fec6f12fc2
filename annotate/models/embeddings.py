"""Sentence vectors from an ONNX model on the Hugging Face hub, or in a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.models.extras import require_extra

MINILM = "Xenova/all-MiniLM-L6-v2"

_FILES = ("onnx/model.onnx", "tokenizer.json")
_BATCH = 64
_MAX_TOKENS = 128


class Embedder:
    """Turns texts into vectors with one ONNX model."""

    def __init__(self, name: str = MINILM) -> None:
        network, vocabulary = map(str, model_files(name))
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        try:
            self._tokenizer = Tokenizer.from_file(vocabulary)
            self._session = onnxruntime.InferenceSession(
                network, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has an exception class of its own.
            raise InputError(f"Cannot load the embedding model {name}: {error}") from error
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text: the mean over its first 128 tokens."""
        # Texts of like length share a batch, so little of it is padding.
        distinct = sorted(set(texts), key=lambda text: (len(text), text)) or [""]
        batches = (distinct[start : start + _BATCH] for start in range(0, len(distinct), _BATCH))
        pooled = np.concatenate([self._pooled(batch) for batch in batches])
        rows = {text: row for row, text in enumerate(distinct)}
        return pooled[[rows[text] for text in texts]]

    def _pooled(self, texts: list[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], dtype=np.int64)
        mask = np.array([text.attention_mask for text in encoded], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {entry.name: given[entry.name] for entry in self._session.get_inputs()}
        summed = (self._session.run(None, wanted)[0] * mask[:, :, None]).sum(axis=1)
        return np.asarray(summed / np.linalg.norm(summed, axis=1, keepdims=True), dtype=np.float32)


def model_files(name: str) -> list[Path]:
    """Return the paths of the network and the vocabulary, fetching them if need be."""
    require_extra("embeddings")
    return [Path(_fetch(name, file)) for file in _FILES]


def _fetch(name: str, file: str) -> str:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise InputError(f"{name} has no {file}. The folder needs {' and '.join(_FILES)}.")
        return str(Path(name) / file)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        # The cache comes first, so that results do not change with the hub, or need it.
        cached = try_to_load_from_cache(name, file)
        return cached if isinstance(cached, str) else str(hf_hub_download(name, file))
    except Exception as error:  # The hub's errors share no base class.
        raise InputError(
            f"Cannot get {file} of {name} from the model hub: {str(error).splitlines()[0]}\n"
            f"Check the name and the network, or name a folder that has {' and '.join(_FILES)}."
        ) from error
