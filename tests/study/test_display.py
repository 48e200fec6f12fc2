"""Results read in Python and in a notebook as they do in a terminal."""

from html import unescape

import pandas as pd
from markdown_it import MarkdownIt

from annotate import Results
from tests.support.lab import annotate


def test_results_print_as_their_commands_do(new_lab):
    lab = new_lab(20, votes_per_item=1, min_controls=2)
    order = lab.study.plan(lab.study.publish).preview
    assert annotate("publish", "--yes", cwd=lab.folder).stdout.startswith(f"{order}\n")
    lab.work("ann")
    review = lab.study.plan(lab.study.review).preview
    assert annotate("review", "--yes", cwd=lab.folder).stdout == f"{review}\nApplied.\n"
    assert annotate("status", cwd=lab.folder).stdout == f"{lab.study.status()}\n"


def test_a_name_stays_text_in_a_notebook(new_lab):
    lab, name = new_lab(10, votes_per_item=1), "<img src=x>"
    lab.study.publish()
    lab.work(name)

    for result in (lab.study.review(), lab.study.bonus([name], "1", "Thanks")):
        assert name not in result._repr_html_()
        assert name in unescape(result._repr_html_())


def test_results_display_as_their_agreement_table():
    labels = ["<b>cat</b>", "<b>cat</b>", "$dog$", "$dog$"]
    votes = pd.DataFrame({"item": list("aabb"), "worker": list("xyxy"), "label": labels})
    results = Results.read(votes)

    for shown in (results, results.agreement()):
        page = MarkdownIt("commonmark").enable("table").render(shown._repr_markdown_())
        assert "<td>&lt;b&gt;cat&lt;/b&gt;</td>" in page
        assert "1.000</td>" in page
    assert str(results.agreement()) == results.agreement().render()
