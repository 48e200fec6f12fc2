"""Who gets a bonus, how much, and on which piece of work."""

from collections import defaultdict
from collections.abc import Mapping

from annotate.errors import InputError, StudyError
from annotate.messages import counted, phrase, printable
from annotate.stats.earnings import LONGEST, Job, by_worker, capped, wage
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.hits.outbox import request_token
from annotate.study.ledger.records import Bonus, Record
from annotate.study.pay.hourly import paid_jobs, target_hourly
from annotate.units import check_payable, format_money, parse_cents, round_up

_LONGEST_REASON = 4096


def named_terms(amount: str, reason: str, currency: str) -> tuple[int, str]:
    """Return the cents, and the reason with plain spacing: a stray space must not pay again."""
    cents, reason = parse_cents(str(amount)), " ".join(reason.split())
    if not cents:
        raise InputError("A bonus must be at least 0.01.")
    check_payable(cents, currency, "The bonus")
    if not reason or len(reason) > _LONGEST_REASON or printable(reason) != reason:
        raise InputError(
            f"A bonus needs a reason for its worker: plain text of at most {_LONGEST_REASON:,} "
            "characters."
        )
    return cents, reason


def named_token(study_id: str, worker: str, cents: int, reason: str) -> str:
    return request_token(study_id, "SendBonus", [worker, cents, reason])


def named_bonuses(
    study_id: str, record: Record, workers: Mapping[str, str], cents: int, reason: str, now: float
) -> list[Bonus]:
    """Make a bonus for each worker, given as names by id. Worker, amount and reason name it.

    The work that it is paid on is no part of that, or a rerun after new work would pay again.
    """
    work = sorted(
        record.assignments.values(), key=lambda a: (a.status != "Rejected", a.submitted_at)
    )
    subjects = {assignment.worker: assignment.id for assignment in work}
    for shift in sorted(record.shifts.values(), key=lambda s: (s.status == "APPROVED", s.id)):
        if shift.worker:
            subjects[shift.worker] = shift.id
    if idle := [name for worker, name in workers.items() if worker not in subjects]:
        raise StudyError(
            f"A bonus is paid on submitted work, and this study has none from {', '.join(idle)}. "
            "Nothing was paid."
        )
    # Under format 1, the same bonus may have been paid while the study had another id.
    paid = {
        b.worker: b.token
        for b in record.bonuses.values()
        if (b.amount, b.reason) == (cents, reason) and b.kind == "named"
    }
    return [
        Bonus(token, worker, subjects[worker], cents, 0, reason, "named", "sending", now)
        for worker in workers
        for token in [paid.get(worker) or named_token(study_id, worker, cents, reason)]
    ]


def top_up_target(settings: Settings, record: Record) -> int:
    target = target_hourly(settings, record)
    if not target:
        raise StudyError(
            f'There is no hourly rate to top up to. Set one, as in target_hourly = "12.00", under '
            f"[pay] in {SETTINGS_FILE}."
        )
    return target


def top_ups(settings: Settings, record: Record, now: float) -> tuple[list[Bonus], list[str]]:
    """Return what brings each worker's approved work to the target, and what is left out.

    It is worked out over all of a worker's work and bonuses, so it is rounded up only once.
    """
    target = top_up_target(settings, record)
    rate = format_money(target, settings.pay.currency)
    earlier = defaultdict(list)
    for bonus in record.bonuses.values():
        earlier[bonus.worker].append(bonus)
    jobs = paid_jobs(record)
    by_panel = {a.worker for a in record.assignments.values() if a.paid_by_panel}
    by_panel -= record.shift_workers
    if by_panel and not jobs:
        raise StudyError(
            "The panel pays for this study's work, so its hourly pay is not known here. Top it up "
            "on the panel."
        )
    spent = {job.id: job.milliseconds for job in jobs}
    approved = [job for job in capped(jobs) if _is_approved(record, job)]

    bonuses = []
    for worker, own in sorted(by_worker(approved).items()):
        # The cap moves as work comes in. What an earlier top-up counted stays as it was.
        counted_times = {
            k: v for b in earlier[worker] for k, v in b.details.get("times", {}).items()
        }
        own = [j._replace(milliseconds=counted_times.get(j.id, j.milliseconds)) for j in own]
        time = sum(job.milliseconds for job in own)
        pay = sum(job.reward for job in own) + sum(bonus.amount for bonus in earlier[worker])
        if (due := round_up(wage(target, time) - pay, settings.pay.currency)) > 0:
            details = {
                "times": {job.id: job.milliseconds for job in own if job.id not in counted_times},
                "counted": time,
                "cut": max(sum(spent[job.id] for job in own) - time, 0),
                "pay": pay,
            }
            token = request_token(settings.id, "SendBonus", [worker, "top-up", pay, due])
            reason = phrase("This brings your pay for this study to {rate} an hour.", rate=rate)
            subject = max(job.id for job in own)
            bonuses.append(
                Bonus(token, worker, subject, due, 0, reason, "top-up", "sending", now, details)
            )

    notes = []
    if any(bonus.details["cut"] for bonus in bonuses):
        notes.append(
            f"Not counted: time beyond {LONGEST} times the median for a HIT or shift, as when one "
            "is left open. If it was work, pay for it with a bonus by name."
        )
    if by_panel:
        notes.append(f"Left out, as the panel pays them: {counted(len(by_panel), 'worker')}.")
    if undecided := sum(not _is_approved(record, job) for job in jobs):
        notes.append(
            f"Left out, as not yet approved: {counted(undecided, 'piece')} of work. Run "
            "`annotate review`, then top up again."
        )
    return bonuses, notes


def _is_approved(record: Record, job: Job) -> bool:
    work = record.shifts.get(job.id) or record.assignments[job.id]
    return work.status.lower() == "approved"
