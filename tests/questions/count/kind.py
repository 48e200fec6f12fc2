"""A kind of question that only tests register: a whole number, with the median as its label."""

from typing import NamedTuple

from annotate.errors import InputError
from annotate.questions.question import Question
from annotate.questions.source import Description, Dispute, Source
from annotate.stats import krippendorff_alpha

ENTRY = "tests.questions.count.kind:Count"
TASK = """
name = "counting"
title = "Count the animals"
description = "Say how many animals each sentence names."
fields = ["text"]

[[questions]]
name = "animals"
kind = "count"
prompt = "How many animals?"
most = 30
"""


class Count(Question, frozen=True):
    analysis = "tests.questions.count.kind:CountAnalysis"

    most: int

    def check(self, fields):
        if self.most < 3:
            raise InputError("most is below 3, so every answer would be right. Raise it.")

    @property
    def expected(self):
        return f"a whole number from 0 to {self.most}"

    def parse(self, posted, item):
        digits = posted.strip()
        fits = digits.isdecimal() and len(digits) < 9 and int(digits) <= self.most
        return str(int(digits)) if fits else None

    def is_right(self, answer, key):
        return abs(int(answer) - int(key[0])) <= 1

    def guess_rate(self, key):
        numbers = range(self.most + 1)
        return sum(self.is_right(str(number), key) for number in numbers) / len(numbers)

    @property
    def constant_answers(self):
        return ["0", str(self.most)]

    def guess(self, item, chance):
        return str(chance.randint(0, self.most))


class Alpha(NamedTuple):
    votes: int
    items: int
    workers: int
    alpha: float
    kappa: None = None

    def render(self, format="text"):
        return f"Interval α of the counts: {self.alpha:.3f}"


class CountAnalysis(Source):
    default_method = "median"

    def implied_question(self):
        return Count(name="count", prompt="", most=max(map(int, self.votes["label"])))

    def aggregate(self, method, notes):
        counts = self.votes["label"].astype(int).groupby(self.votes["item"].astype(str))
        table = counts.agg(
            label=lambda given: str(int(given.median())),
            votes="size",
            agreement=lambda given: ((given - given.median()).abs() <= 1).mean(),
        )
        return table.reset_index()

    def agreement(self, level=None):
        votes = self.votes
        alpha = krippendorff_alpha(votes, "interval")
        return Alpha(len(votes), votes["item"].nunique(), votes["worker"].nunique(), alpha)

    def disputed(self, method, limit):
        table = self.aggregate(method, []).query("agreement < 1").nsmallest(limit, "agreement")
        given = self.votes["label"].astype(str).groupby(self.votes["item"].astype(str))
        return [
            Dispute(row.item, list(given.get_group(row.item).value_counts().items()), row.label)
            for row in table.itertuples()
        ]

    def describe(self, agreement, method):
        rule = "Each item's label is the median of its counts."
        return Description([rule, f"{agreement.render()}."], rule, {"label": "the median count"})
