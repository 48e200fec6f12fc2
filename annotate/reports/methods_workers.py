"""Sentences that account for every worker, for the report and the dataset card."""

from collections import Counter

from annotate.messages import counted
from annotate.provenance import Conduct, Entry, Screening
from annotate.questions.source import Source
from annotate.reports.workers import exclusions, voters
from annotate.stats.pass_mark import accuracy_text
from annotate.stats.sequential import DOUBTED_AT, FAILS_AT


def worker_sentences(source: Source) -> list[str]:
    conduct, screening = source.conduct, source.screening
    reasons, counting = Counter(exclusions(source).values()), voters(source)
    sentences = []
    if conduct.entry and not source.simulated:  # a rehearsal leaves the test out
        sentences.append(_entry(conduct.entry))
    if reasons and conduct.extent:  # a result file's rejected workers are not among these
        everyone = counted(len(counting) + reasons.total(), "worker")
        sentences.append(f"In all, {everyone} submitted work.")
    if reasons["withdrawn"]:
        sentences.append(_withdrawals(conduct, screening))
    if screening and len(screening.answers):
        sentences += _scoring(screening, conduct, reasons, source.question)
        checked = set(screening.answers["worker"].astype(str))
        if unchecked := sum(screening.verdicts.get(w) == "pass" for w in counting - checked):
            sentences.append(f"We kept {counted(unchecked, 'worker')} who met no control.")
    if conduct.void_controls:
        void = counted(conduct.void_controls, "control")
        sentences.append(f"We set aside {void} after use, and scored nobody on those answers.")
    kept = sum(screening.verdicts.get(w) == "kept" for w in counting) if screening else 0
    for number, done in ((kept, "kept"), (reasons["dropped"], "excluded")):
        if number:
            sentences.append(
                f"We {done} {counted(number, 'worker')} by our own decision, "
                "regardless of any score."
            )
    sentences += _other_losses(conduct, reasons)
    if reasons.keys() - {"no votes"} or conduct.rejected:
        sentences.append("The counts of votes and items are after these exclusions.")
    return sentences


def _entry(entry: Entry) -> str:
    which = "Workers" if entry.everywhere else "For some of the HITs, workers"
    mark = f", with at least {entry.mark[0]:,} of {entry.mark[1]:,} right" if entry.mark else ""
    retries = ", and could try again after failing" if entry.retries else ""
    return f"{which} first had to pass an entry test{mark}{retries}."


def _withdrawals(conduct: Conduct, screening: Screening | None) -> str:
    verdicts = screening.verdicts if screening else {}
    withdrawn = [worker for worker, why in conduct.absent.items() if why == "withdrawn"]
    earlier = [
        f"{number:,} {why}"
        for number, why in (
            (conduct.failed_and_withdrew, "for failing the gold controls"),
            (sum(verdicts.get(worker) == "dropped" for worker in withdrawn), "by our own decision"),
        )
        if number
    ]
    excluded = f" (we had already excluded {' and '.join(earlier)})" if earlier else ""
    return f"Of these, {len(withdrawn):,} withdrew and had their answers erased{excluded}."


def _scoring(
    screening: Screening, conduct: Conduct, reasons: Counter[str], question: str
) -> list[str]:
    answers, per_hit = screening.answers, screening.controls_per_hit
    sentences = [
        f"{'The other workers' if reasons['withdrawn'] else 'Workers'} were scored on gold "
        f"controls with known answers{f' ({per_hit:,} per HIT)' if per_hit else ''}, and "
        f"answered {accuracy_text(answers['correct'].mean(), 1)} of these correctly, counting "
        "each worker’s first answer to a control."
    ]
    for name in dict(screening.close_enough):
        rules = (rule for each, rule in screening.close_enough if each == name)
        to = "" if name == question else f" to “{name}”"
        sentences.append(
            f"An answer{to} counted as correct if {'; or, in another version, if '.join(rules)}."
        )
    if screening.honest_accuracy is None:
        mark = f"{screening.min_accuracy * 100:g}%"
        rule, why = f"The pass mark was {mark}.", f", for accuracy below {mark}"
    else:
        rule = _sequential_test(screening)
        why = (
            f": {reasons['fail']:,} who failed (a ratio of {FAILS_AT} or more) and "
            f"{reasons['wait']:,} still in doubt ({DOUBTED_AT} or more)"
        )
    if below := reasons["fail"] + reasons["wait"]:
        scored = counted(answers["worker"].nunique(), "worker")
        sentences += [rule] if screening.honest_accuracy is not None else []
        sentences.append(f"We excluded all votes by {below:,} of the {scored} scored{why}.")
    else:
        other = "other " if conduct.failed_and_withdrew else ""
        sentences += [rule, f"No {other}worker was excluded by it."]
    if answers["kind"].astype(str).str.startswith("model-labelled").any():
        sentences.append("The controls included ones that a language model had labelled.")
    if screening.promoted:
        sentences.append("The controls included items on which earlier workers had all agreed.")
    if screening.adjudicated:
        sentences.append("The controls included items that an adjudicator had decided.")
    if screening.on_the_items:
        sentences.append("The controls were the items themselves, so the agreement is optimistic.")
    return sentences


def _sequential_test(screening: Screening) -> str:
    honest = {kind: f"{p * 100:.3g}%" for kind, p in (screening.honest_accuracy or {}).items()}
    accuracy = ", ".join(f"{honest[kind]} on “{kind}” controls" for kind in sorted(honest))
    if len(shares := set(honest.values())) == 1:
        (accuracy,) = shares
    return (
        "A sequential likelihood-ratio test compared each worker's record under careless "
        f"answering (guessing, or one constant answer) and under honest accuracy ({accuracy}); "
        f"a worker with that accuracy fails it with a probability of at most {1 / FAILS_AT:.0%}."
    )


def _other_losses(conduct: Conduct, reasons: Counter[str]) -> list[str]:
    sentences = []
    if unpaid := reasons["unpaid"]:
        sentences.append(
            f"We left out the votes of {counted(unpaid, 'worker')} whose Prolific submission was "
            "returned, timed out or rejected, and went unpaid."
        )
    if conduct.rejected:
        emptied = reasons["rejected"]
        sentences.append(
            f"We left out {counted(conduct.rejected, 'rejected assignment')} by workers who were "
            "not otherwise excluded"
            + (f", which left {counted(emptied, 'worker')} with no vote." if emptied else ".")
        )
    if silent := reasons["no votes"]:
        sentences.append(f"There is no vote on these items from {counted(silent, 'other worker')}.")
    return sentences
