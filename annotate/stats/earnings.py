"""Hourly pay from working times. In whole cents and milliseconds, so money meets no float."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median

HOUR = 3_600_000
LONGEST = 3
"""A job's time counts up to this many times the usual time for its size."""
_FASTEST = 300  # milliseconds for an item: about the time it takes to react to anything
_HIGHEST_RATE = dict.fromkeys(("USD", "GBP", "EUR"), 300_00)


@dataclass(frozen=True)
class Job:
    """Work done for one reward: an assignment, or a shift."""

    id: str
    worker: str
    reward: int
    milliseconds: int
    """0 where not known."""
    size: int = 1
    """The items and controls in it."""


def milliseconds(seconds: float) -> int:
    return max(round(seconds * 1000), 0)


def shared_times(spans: Mapping[str, tuple[float, float]]) -> dict[str, int]:
    """One worker's milliseconds for each (accepted, submitted), with no moment counted twice.

    HITs that were held together share their stretch of time equally: nothing tells which of
    them the worker was looking at.
    """
    stretches: list[tuple[float, float, list[str]]] = []
    for id_, (start, end) in sorted(spans.items(), key=lambda span: (span[1], span[0])):
        if stretches and start < stretches[-1][1]:
            first, last, held = stretches[-1]
            held.append(id_)
            stretches[-1] = (first, max(last, end), held)
        else:
            stretches.append((start, end, [id_]))
    return {
        id_: (milliseconds(end - start) + place) // len(held)
        for start, end, held in stretches
        for place, id_ in enumerate(held)
    }


def capped(jobs: Iterable[Job]) -> list[Job]:
    """The timed jobs, with those that were left open for long cut to `LONGEST` usual times.

    The usual pace is the median worker's, so that one busy idler cannot set it.
    """
    timed = [job for job in jobs if job.milliseconds]
    if not timed:
        return []
    pace = median(median(j.milliseconds / j.size for j in own) for own in by_worker(timed).values())
    return [
        job if job.milliseconds <= most else replace(job, milliseconds=most)
        for job in timed
        for most in [max(round(LONGEST * pace * job.size), 1)]
    ]


def median_hourly(jobs: Sequence[Job], bonuses: Mapping[str, int]) -> int | None:
    """The median worker's rewards and bonuses over their capped time, in cents an hour.

    Rounded down, so that a rate just under a target never reads as the target.
    """
    sizes = Counter[str]()
    for job in jobs:
        sizes[job.worker] += job.size
    rates = []
    for worker, own in by_worker(capped(jobs)).items():
        # Work with no known time keeps its share of the bonuses out of the rate.
        bonus = Fraction(bonuses.get(worker, 0) * sum(job.size for job in own), sizes[worker])
        pay = sum(job.reward for job in own) + bonus
        rates.append(pay * HOUR / sum(job.milliseconds for job in own))
    return int(median(rates)) if rates else None


def is_credible(hourly: int, currency: str, jobs: Iterable[Job]) -> bool:
    """False for a rate that says more about the clock than about the pay.

    Scripts give such rates, and so do workers who answer in the preview and only then accept.
    """
    paces = [job.milliseconds / job.size for job in jobs if job.milliseconds]
    return median(paces) >= _FASTEST and hourly <= _HIGHEST_RATE.get(currency, hourly)


def wage(hourly: int, time: int | Fraction) -> int:
    """What that many milliseconds earn at `hourly` cents, rounded up."""
    return -(-hourly * time // HOUR)


def by_worker(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    grouped = defaultdict(list)
    for job in jobs:
        grouped[job.worker].append(job)
    return grouped
