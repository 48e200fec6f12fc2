"""Sentences on what was asked and how much was collected, for the report and the dataset card."""

from annotate.messages import counted, listed
from annotate.provenance import EarlyStop
from annotate.questions.source import Source

_LONGEST_PROMPT = 300


def task_sentences(source: Source) -> list[str]:
    if not (wordings := source.conduct.wordings):
        return []
    titles = listed(list(dict.fromkeys(wording.title for wording in wordings)), "or")
    sentences = [f"The task was listed as {titles}."]
    prompts = list(dict.fromkeys(wording.prompt for wording in wordings))
    if all(0 < len(prompt) <= _LONGEST_PROMPT for prompt in prompts):
        sentences = [f"Workers were asked {listed(prompts, 'or')} in a task listed as {titles}."]
    if any(wording.questions > 1 for wording in wordings):
        sentences.append("The task had other questions too; the votes are those on this one.")
    latest, when = wordings[-1], ""
    if len({(wording.required, wording.show_if) for wording in wordings}) > 1:
        latest = next(w for w in wordings if w.show_if or not w.required)
        when = ", in some versions of the task"
    if latest.show_if:
        answers = (f"{listed(labels, 'or')} to “{name}”" for name, labels in latest.show_if)
        sentences.append(f"It was put only to workers who answered {' and '.join(answers)}{when}.")
    if not latest.required:
        sentences.append(f"Answering it was optional{when}.")
    if len(wordings) > 1:
        why = source.scale_conflict
        sentences.append(
            f"The task was edited during the study, and the votes answer {len(wordings)} versions "
            f"of it{f', which share no scale: {why}' if why else ''}."
        )
    return sentences


def extent_sentences(source: Source) -> list[str]:
    """Say what keeps these votes from being the whole of a finished study."""
    sentences = []
    if extent := source.conduct.extent:
        lacking = [
            f"{number:,} {why}"
            for number, why in (
                (extent.unpublished, "had not been published"),
                (extent.total - extent.unpublished - extent.voted, "had no vote that counts"),
            )
            if number
        ]
        if lacking:
            sentences.append(
                f"The votes cover only {extent.voted:,} of the study’s "
                f"{counted(extent.total, extent.unit)}: {', and '.join(lacking)}."
            )
        if extent.waiting_hits:
            waiting = counted(extent.waiting_hits, "HIT")
            sentences.append(f"The study had not been closed, and {waiting} still lacked answers.")
    elif source.left_out is not None:
        voted = source.votes["item"].unique()
        if lost := len(set(source.left_out["item"].unique()).difference(voted)):
            sentences.append(f"This leaves out {counted(lost, 'item')} with no vote that counts.")
    return sentences


def stopping_sentences(early_stop: EarlyStop, items: set[str]) -> list[str]:
    stopping = early_stop.stopping
    until = {
        "fixed": "",
        "lossless": ", stopping once the remaining votes could not change the majority",
        "confident": (
            ", stopping once the mean of four estimates (vote shares, Dawid–Skene, BWA and EBCC) "
            f"gave a label a probability of at least {stopping.confidence:g}, or favoured a "
            "majority that the remaining votes could not change"
        ),
    }[stopping.rule]
    first = counted(early_stop.first_votes, "vote")
    sentence = (
        f"We ordered {first} for every item, and then more in rounds, up to "
        f"{stopping.cap:,}{until}."
    )
    if early_stop.changed:
        sentence = (
            f"We ordered at least {first} for every item. How many more were ordered changed "
            f"during the study; in the end it was up to {stopping.cap:,} in all{until}."
        )
    short = len(early_stop.in_doubt & items)
    ended = f"Collection ended before that for {counted(short, 'item')}."
    return [sentence, ended] if short else [sentence]
