"""The leaderboard's plot as a file, which no browser draws."""

from annotate.plots import Estimate, save_score_plot


def test_a_letter_that_the_usual_font_lacks_comes_from_another(tmp_path):
    # DejaVu Sans has no script g, and the STIX fonts that come with matplotlib do.
    save_score_plot([Estimate("\N{SCRIPT SMALL G}", 1, None)], "Score", tmp_path / "plot.pdf")

    written = (tmp_path / "plot.pdf").read_bytes()
    assert b"DejaVuSans" in written
    assert b"LastResort" not in written
