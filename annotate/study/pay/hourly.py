"""What the study's work has paid by the hour, and what it should pay."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median

from annotate.messages import counted
from annotate.stats import earnings
from annotate.stats.earnings import HOUR, Job, Timesheet
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.ledger.prolific_terms import PAID, UNDECIDED, terms_of
from annotate.study.ledger.records import Assignment, Record
from annotate.units import amount_text, format_money, format_rate, round_up

# The rates that Prolific recommends.
_TARGETS = {"USD": 1200, "GBP": 900}


@dataclass(frozen=True)
class HourlyPay:
    """What the work has paid, and should pay, in cents an hour."""

    median: int
    """The median worker's, bonuses included."""
    target: int | None
    workers: int
    credible: bool = True
    """False if the work was done faster than a person reads, so the rate means nothing."""

    def to_dict(self) -> dict[str, float | None]:
        """Return the rates in units of the currency, as all JSON output has money.

        >>> study.status().hourly_pay.to_dict()["workers"]
        3
        """
        target = None if self.target is None else self.target / 100
        return {"median": self.median / 100, "target": target, "workers": self.workers}

    def describe(self, currency: str) -> str:
        text = f"median {format_rate(self.median, currency)} an hour"
        text += f", over {counted(self.workers, 'worker')}"
        if not self.credible:
            return f"{text}; not credible, as the recorded times are too short"
        if self.target is None or self.median >= self.target:
            return text
        return f"{text}; below the target of {format_money(self.target, currency)}"


def target_hourly(settings: Settings, record: Record) -> int | None:
    """Return the target in cents an hour. Volunteers have none, unless the study sets one."""
    pay = settings.pay
    if pay.target_hourly is not None:
        return pay.target_hourly
    paying = pay.reward or record.shifts or any(hit.reward for hit in record.hits)
    return _TARGETS.get(pay.currency) if paying else None


def paid_jobs(record: Record) -> list[Job]:
    """Return the assignments and shifts that are paid, or will be unless they are rejected.

    What a panel other than Prolific pays is not known here, so its participants' work is left out.
    """
    return [job for sheet in _paid_timesheets(record) for job in sheet.jobs]


def usual_time(record: Record, pages: Sequence[Page]) -> Fraction | None:
    """Return milliseconds for the longest of these pages, at the median worker's pace so far."""
    jobs = (job for sheet in _timesheets(record) for job in sheet.jobs)
    paces = [
        Fraction(sum(job.milliseconds for job in own), sum(job.size for job in own))
        for own in earnings.by_worker(earnings.capped(jobs)).values()
    ]
    return median(paces) * max(len(page.slots) for page in pages) if paces else None


def _paid_timesheets(record: Record) -> list[Timesheet]:
    work = record.assignments.by_worker
    by_panel = {worker for worker in work if work[worker][0].paid_by_panel} - record.shift_workers
    return [sheet for sheet in _timesheets(record) if sheet.worker not in by_panel]


def _timesheets(record: Record) -> list[Timesheet]:
    hits, work = record.hits_by_id, record.assignments.by_worker

    def size(assignment: Assignment) -> int:
        return len(record.pages[hits[assignment.hit_id].page].slots)

    def timesheet(own: Sequence[Assignment]) -> Timesheet | None:
        times = earnings.shared_times({a.id: (a.accepted_at, a.submitted_at) for a in own})
        paid = (a for a in own if a.status != "Rejected")
        jobs = [Job(a.id, a.worker, hits[a.hit_id].reward, times[a.id], size(a)) for a in paid]
        return Timesheet(jobs) if jobs else None

    sheets = record.memory.each("timesheets", (), timesheet, list(work.values()))
    shifts = []
    for shift in record.shifts.values():
        if shift.worker and shift.status in (*PAID, *UNDECIDED):
            # One who found no work left is paid, but says nothing about what the work pays.
            slots = sum(map(size, work.get(shift.worker, ())))
            time = earnings.milliseconds(shift.seconds or 0) if slots else 0
            shifts.append(Job(shift.id, shift.worker, shift.reward, time, slots or 1))
    by_hit = [sheet for sheet in sheets if sheet and sheet.worker not in record.shift_workers]
    return [*by_hit, *earnings.timesheets(shifts)]


def paid_bonuses(record: Record) -> dict[str, int]:
    """Sum the cents that each worker was paid in bonuses, leaving out those in doubt."""
    cents = Counter[str]()
    for bonus in record.bonuses.values():
        if bonus.state == "paid":
            cents[bonus.worker] += bonus.amount
    return dict(cents)


def hourly_pay(settings: Settings, record: Record) -> HourlyPay | None:
    """Measure the pay by the hour. None before any timed work, and for volunteers."""
    sheets, bonuses = _paid_timesheets(record), paid_bonuses(record)
    rate = earnings.median_rate(sheets, bonuses)
    if rate is None or not (bonuses or any(sheet.reward for sheet in sheets)):
        return None
    workers = sum(bool(sheet.timed) for sheet in sheets)
    credible = earnings.is_credible(rate, settings.pay.currency, sheets)
    return HourlyPay(rate, target_hourly(settings, record), workers, credible)


def reward_notes(settings: Settings, record: Record, pages: Sequence[Page]) -> list[str]:
    """Warn if, at the pace so far, these pages would pay less than the target."""
    pay, target = settings.pay, target_hourly(settings, record)
    # A shift's reward is Prolific's, and is fixed once its study is published.
    if not (pages and pay.reward and target) or terms_of(record):
        return []
    workers, time = (
        earnings.by_worker(earnings.capped(paid_jobs(record))),
        usual_time(record, pages),
    )
    if not (workers and time):
        return []
    fair = round_up(earnings.wage(target, time), pay.currency)
    if pay.reward >= fair:
        return []
    reward, rate, wanted = (
        format_rate(cents, pay.currency)
        for cents in (pay.reward, pay.reward * HOUR // time, target)
    )
    return [
        f"At the median pace of {counted(len(workers), 'worker')} so far, a HIT takes "
        f"{counted(round(time / 1000), 'second')}, so {reward} pays {rate} an hour, below the "
        f'target of {wanted}. Set reward = "{amount_text(fair, pay.currency)}" in {SETTINGS_FILE}; '
        "`annotate bonus --top-up` makes up for earlier work."
    ]
