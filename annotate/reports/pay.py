"""What the work cost, and what it paid by the hour."""

from statistics import median

from annotate.messages import counted
from annotate.provenance import Payment
from annotate.stats.earnings import (
    HOUR,
    LONGEST,
    Job,
    capped,
    is_credible,
    median_hourly,
    milliseconds,
    timesheets,
)
from annotate.units import format_money, format_rate


class Pay:
    """The figures of a `Payment`, in cents. Hourly ones rest on the `timed` assignments.

    They are None without any, and where the times are too short to believe.
    """

    def __init__(self, payment: Payment, jobs: list[Job]) -> None:
        self.currency, self.fees, self.by_panel = payment.currency, payment.fees, payment.by_panel
        self.assignments, self.shifts, self.undecided = len(jobs), payment.shifts, payment.undecided
        self.rewards = sum(job.reward for job in jobs)
        self.bonuses = sum(payment.bonuses.values())

        timed = [job for job in jobs if job.milliseconds]
        times, workers = [job.milliseconds for job in timed], {job.worker for job in timed}
        self.timed, self.timed_workers = len(timed), len(workers)
        self.median_seconds = median(times) / 1000 if timed else 0
        # Those left open for so long that only part of their time counts in the median.
        self.cut = sum(whole != part for whole, part in zip(timed, capped(timed), strict=True))

        hourly = median_hourly(jobs, payment.bonuses)
        credible = hourly is not None and is_credible(hourly, payment.currency, timesheets(jobs))
        earned = sum(job.reward for job in timed) + sum(payment.bonuses.get(w, 0) for w in workers)
        self.median_hourly = hourly if credible else None
        self.overall_hourly = earned * HOUR // sum(times) if credible else None

    @property
    def cost(self) -> int:
        return self.rewards + self.bonuses + (self.fees or 0)

    @property
    def extras(self) -> str:
        """What was spent beside the rewards, or nothing."""
        parts = (("bonuses", self.bonuses), ("fees", self.fees))
        return " and ".join(f"{self.money(cents)} in {name}" for name, cents in parts if cents)

    @property
    def timing(self) -> str:
        spans = ["from accepting to submitting"] * (self.shifts < self.assignments)
        spans += ["from a shift’s start to its completion"] * bool(self.shifts)
        return ", or ".join(spans)

    @property
    def cutting(self) -> str:
        """How long times were treated, or nothing if there were none."""
        cutting = f"{counted(self.cut, 'long time')} cut to {LONGEST} times the median"
        return cutting if self.cut else ""

    @property
    def seconds(self) -> str:
        """The median time."""
        seconds = self.median_seconds
        return f"{seconds:,.0f} seconds" if seconds >= 10 else f"{seconds:.2g} seconds"

    @property
    def caveats(self) -> list[str]:
        """What the figures leave out."""
        caveats = []
        if self.timed and self.median_hourly is None and (self.rewards or self.bonuses):
            caveats.append(
                f"The recorded times (median {self.seconds}) are too short to give a credible "
                "hourly pay."
            )
        if self.by_panel:
            further = "further " if self.assignments else ""
            caveats.append(
                f"A panel paid for {counted(self.by_panel, further + 'assignment')} at its own "
                "rates, which are not included here."
            )
        return caveats

    def rate(self, cents: int) -> str:
        return format_rate(cents, self.currency)

    def money(self, cents: int) -> str:
        return format_money(cents, self.currency)

    def sentences(self, simulated: bool) -> list[str]:
        """Return what the methods paragraph says of pay."""
        return [*(self._paid(simulated) if self.rewards or self.bonuses else []), *self.caveats]

    def _paid(self, simulated: bool) -> list[str]:
        if not self.assignments:
            return [f"We paid {self.extras}."]
        kinds = (("assignment", self.assignments - self.shifts), ("shift", self.shifts))
        work = " and ".join(counted(number, noun) for noun, number in kinds if number)
        if self.undecided:
            work += f" ({self.undecided:,} not yet approved)"
        came = "would have come" if simulated else "came"
        plus = f", plus {self.extras}" if self.extras else ""
        total = f"Rewards for {work} {came} to {self.money(self.rewards)}{plus}."
        if self.median_hourly is None:
            return [total]
        how = [f"over the {self.timed:,} with a known time"] * (self.timed < self.assignments)
        how += [f"with {self.cutting}"] * bool(self.cut)
        aside = f" ({', '.join(how)})" if how else ""
        bonuses = ", bonuses included" if self.bonuses else ""
        return [
            total,
            f"Timed {self.timing}{aside}, the median worker earned "
            f"{self.rate(self.median_hourly)} per hour{bonuses}.",
        ]


def pay_of(payment: Payment | None, *, use_times: bool) -> Pay | None:
    """Work out the pay, or return None where the source tells of none."""
    if payment is None:
        return None
    frame = payment.assignments
    rows = frame.reindex(columns=["reward", "seconds", "size"]).astype(float)
    rows = rows.fillna({"seconds": 0, "size": 1}).assign(worker=frame["worker"])
    jobs = [
        Job("", str(worker), round(reward), milliseconds(seconds * use_times), int(size))
        for reward, seconds, size, worker in rows.dropna(subset="reward").itertuples(index=False)
    ]
    return Pay(payment, jobs) if jobs or payment.by_panel else None
