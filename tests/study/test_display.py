"""Results read in Python and in a notebook as they do in a terminal."""

from html import unescape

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
