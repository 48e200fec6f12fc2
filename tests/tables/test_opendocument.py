import zipfile

import pytest

from annotate.errors import InputError
from annotate.tables.read import read_table

SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "style")
)
HIDDEN = (
    '<office:automatic-styles><style:style style:name="off">'
    '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
)


def cell(text="", attributes=""):
    return (
        f"<table:table-cell {attributes}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"
    )


def row(*cells, copies=1):
    inner = "".join(each if each.startswith("<table:") else cell(each) for each in cells)
    return f'<table:table-row table:number-rows-repeated="{copies}">{inner}</table:table-row>'


def sheet(*rows, name="Data", style="on"):
    return (
        f'<table:table table:name="{name}" table:style-name="{style}">{"".join(rows)}</table:table>'
    )


def typed(kind, value, shown, attribute="value"):
    return cell(shown, f'office:value-type="{kind}" office:{attribute}="{value}"')


@pytest.fixture
def ods(tmp_path):
    def save_and_read(*sheets, expect=()):
        with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr(
                "content.xml",
                f"<office:document-content {SPACES}>{HIDDEN}<office:body><office:spreadsheet>"
                f"{''.join(sheets)}</office:spreadsheet></office:body></office:document-content>",
            )
        return read_table(path, expect=expect)

    return save_and_read


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (typed("float", "2.5", "3"), "2.5"),
        (typed("float", "1200.0", "1,200"), "1200"),
        (typed("float", "7", "007"), "007"),
        (typed("currency", "12.4", "$12.40"), "12.4"),
        (typed("percentage", "0.125", "13 %"), "12.5%"),
        (typed("boolean", "true", "WAHR", "boolean-value"), "TRUE"),
        (typed("date", "2024-03-04T00:00:00", "03/04/24", "date-value"), "2024-03-04"),
        (typed("time", "PT09H05M00S", "9:05", "time-value"), "09:05:00"),
        ('a<text:s text:c="2"/><text:span>b</text:span>c</text:p><text:p>d', "a  bc\nd"),
        (
            "<table:table-cell><office:annotation><text:p>Sure?</text:p></office:annotation>"
            "<text:p>yes</text:p></table:table-cell>",
            "yes",
        ),
    ],
)
def test_a_cell_gives_its_whole_value(ods, written, read):
    assert ods(sheet(row("id", "value"), row("1", written))).rows == [("1", read)]


def test_repeated_and_merged_cells_land_in_their_places(ods):
    rest = cell("", 'table:number-columns-repeated="16000"')
    table = ods(
        sheet(
            row("id", "a", "b", rest),
            row(
                cell("1", 'table:number-rows-spanned="2"'),
                cell("x", 'table:number-columns-repeated="2"'),
            ),
            row(
                "<table:covered-table-cell><text:p>old</text:p></table:covered-table-cell>", "", "y"
            ),
            row(rest, copies=3),
            row("2", "z", copies=2),
            row(rest, copies=1_048_000),
        )
    )
    assert table.rows == [("1", "x", "x"), ("1", "", "y"), ("2", "z", ""), ("2", "z", "")]
    assert table.row_numbers == [2, 3, 7, 8]


def test_the_visible_sheet_with_the_expected_columns_is_read(ods):
    table = ods(
        sheet(row("item", "label"), row("0", "old"), name="Old", style="off"),
        sheet(row("code", "meaning"), row("a", "apt"), name="Key"),
        sheet(row("item", "label"), row("1", "a")),
        expect=["item", "label"],
    )
    assert table.rows == [("1", "a")]
    assert "'Data' was read, and not 'Key'." in table.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (row("x", copies=10**9), "cells"),
        (row(cell("x", 'table:number-columns-repeated="99999999"')), "columns"),
        (row('<text:s text:c="9999999999"/>'), "characters"),
        (row(cell("", 'table:formula="of:=1+1"')), "never calculated"),
        ("<table:table-row>", "damaged"),
    ],
)
def test_a_bad_sheet_is_refused(ods, rows, message):
    with pytest.raises(InputError, match=message):
        ods(sheet(rows))
