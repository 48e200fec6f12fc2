"""What the report says of a task's wording, and of workers who skipped a question."""

import pandas as pd

from annotate.provenance import Conduct, Wording
from annotate.questions.number.analysis import NumberAnalysis
from annotate.reports.html.page import report_html

VOTES = pd.DataFrame({"item": "a", "worker": ["x", "y"], "label": ["1", "2"]})
INSTRUCTIONS = "Rate **every** <b>item</b>.\n\n- one\n- two\n\n![a cat](https://example.org/c.png)"


def report(**conduct):
    return report_html(NumberAnalysis("study", "rating", VOTES, conduct=Conduct(**conduct)))


def test_markdown_instructions_are_set_and_fetch_nothing():
    page = report(wordings=[Wording("Rate", "", INSTRUCTIONS, instructions_format="markdown")])
    assert "<strong>every</strong> &lt;b&gt;item" in page
    assert "<li>two</li>" in page
    assert "example.org" not in page


def test_plain_instructions_stay_as_typed():
    assert "**every**" in report(wordings=[Wording("Rate", "", INSTRUCTIONS)])


def test_skipping_a_question_is_no_exclusion():
    page = report(absent={"z": "no votes"})
    assert "1 more gave no answer" in page
    assert "more left out" not in page
    assert "exclusions" not in page
