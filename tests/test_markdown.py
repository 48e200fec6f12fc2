"""Markdown from anyone is safe to show."""

import pytest

from annotate.markdown import image_sources, render_markdown, with_image_sources


@pytest.mark.parametrize(
    "text",
    ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "[a](javascript:alert(1))"],
)
def test_html_and_script_links_stay_text(text):
    assert render_markdown(text).striptags() == text
    assert render_markdown(text).count("<") == 2


def test_links_tables_and_code():
    html = render_markdown("[a](https://example.org)\n\n|b|\n|-:|\n|c|\n\n```\nx < 1\n```\n\n- d")
    for part in (
        '<p dir="auto">',
        'target="_blank"',
        'rel="noopener',
        "text-align:right",
        "x &lt; 1",
        '<ul dir="auto">',
    ):
        assert part in html


@pytest.mark.parametrize(
    "text",
    [
        "![a](é(1).png)",
        '![a]( <é(1).png> "title")',
        "![a][b]\n\n[b]: é(1).png",
        "[![a](%C3%A9\\(1\\).png)](https://example.org)",
        "|b|\n|-|\n|![a](é(1).png)|",
    ],
)
def test_an_image_moves_however_it_is_written(text):
    (source,) = image_sources(text)
    assert image_sources(with_image_sources(text, {source: "/media/1"})) == ["/media/1"]


def test_code_names_no_image():
    assert image_sources("`![a](b.png)`") == []
