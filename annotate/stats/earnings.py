"""Hourly pay from working times. In whole cents and milliseconds, so money meets no float."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import takewhile
from statistics import median
from typing import NamedTuple

HOUR = 3_600_000
LONGEST = 3
"""A job's time counts up to this many times the usual time for its size."""
_FASTEST = 300  # milliseconds for an item: about the time it takes to react to anything
_HIGHEST_RATE = dict.fromkeys(("USD", "GBP", "EUR"), 300_00)


class Job(NamedTuple):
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
    """Return one worker's milliseconds for each (accepted, submitted), counting no moment twice.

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


class Timesheet:
    """One worker's jobs, summed once, so that a median over workers need not visit each job."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.worker, self.jobs = jobs[0].worker, jobs
        self.timed = sorted((job for job in jobs if job.milliseconds), key=_pace, reverse=True)
        self.pace = median(map(_pace, self.timed)) if self.timed else 0
        self.reward = sum(job.reward for job in self.timed)
        self._time = sum(job.milliseconds for job in self.timed)
        self._timed_share = Fraction(sum(j.size for j in self.timed), sum(j.size for j in jobs))

    def hourly(self, bonus: int, usual_pace: float) -> Fraction:
        time = self._time
        for job in takewhile(lambda job: _pace(job) > (LONGEST - 1) * usual_pace, self.timed):
            time -= max(job.milliseconds - _longest(job, usual_pace), 0)
        # Work with no known time keeps its share of the bonuses out of the rate.
        return Fraction((self.reward + (bonus and bonus * self._timed_share)) * HOUR, time)


def timesheets(jobs: Iterable[Job]) -> list[Timesheet]:
    return [Timesheet(own) for own in by_worker(jobs).values()]


def usual_pace(sheets: Iterable[Timesheet]) -> float:
    """Return the median worker's milliseconds for an item, which one busy idler cannot set."""
    return median([sheet.pace for sheet in sheets if sheet.timed] or [0])


def capped(jobs: Iterable[Job]) -> list[Job]:
    """Return the timed jobs, with those that were left open cut to `LONGEST` usual times."""
    timed = [job for job in jobs if job.milliseconds]
    pace = usual_pace(timesheets(timed))
    return [j._replace(milliseconds=min(j.milliseconds, _longest(j, pace))) for j in timed]


def median_rate(sheets: Sequence[Timesheet], bonuses: Mapping[str, int]) -> int | None:
    """Return the median worker's rewards and bonuses over their capped time, in cents an hour.

    Rounded down, so that a rate just under a target never reads as the target.
    """
    pace = usual_pace(sheets)
    rates = sorted((s.hourly(bonuses.get(s.worker, 0), pace) for s in sheets if s.timed), key=float)
    return (rates[(len(rates) - 1) // 2] + rates[len(rates) // 2]) // 2 if rates else None


def median_hourly(jobs: Sequence[Job], bonuses: Mapping[str, int]) -> int | None:
    return median_rate(timesheets(jobs), bonuses)


def is_credible(hourly: int, currency: str, sheets: Iterable[Timesheet]) -> bool:
    """Return False for a rate that says more about the clock than about the pay.

    Scripts give such rates, and so do workers who answer in the preview and only then accept.
    """
    return usual_pace(sheets) >= _FASTEST and hourly <= _HIGHEST_RATE.get(currency, hourly)


def _pace(job: Job) -> float:
    return job.milliseconds / job.size


def _longest(job: Job, usual_pace: float) -> int:
    return max(round(LONGEST * usual_pace * job.size), 1)


def wage(hourly: int, time: int | Fraction) -> int:
    """Return what that many milliseconds earn at `hourly` cents, rounded up."""
    return -(-hourly * time // HOUR)


def by_worker(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    grouped = defaultdict(list)
    for job in jobs:
        grouped[job.worker].append(job)
    return grouped
