import io
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook

from annotate.errors import InputError
from annotate.market.pay_sheet import read_sheet
from annotate.tables import limits


def workbook(number_format=None, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["A2"].number_format = number_format
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def edited(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b" />", b"/>").replace(old, new))
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("007", None, "007"),
        (7.0, None, "7"),
        (0.1 + 0.2, None, "0.3"),
        (True, None, "TRUE"),
        (7, "000", "007"),
        (21340001, "00000-0000", "02134-0001"),
        (7, '"S"\\-000', "S-007"),
        (1234, "000", "1234"),
        (2.5, "0", "2.5"),
        (3.4, "00", "3.4"),
        (12, "0.00", "12"),
        (1250, "#,##0", "1250"),
        (1_250_000, "0.0,,", "1250000"),
        (1e-7, "0.00E+00", "0.0000001"),
        (0.125, "0%", "12.5%"),
        (0.07, "0.00%", "7%"),
        (7, '0"%"', "7"),
        (-1234.5, '"$"#,##0.00', "-1234.5"),
        (-3, "0_);(0)", "-3"),
        (date(2024, 3, 4), "mm-dd-yy", "2024-03-04"),
        (date(2024, 3, 4), "d-mmm", "2024-03-04"),
        (datetime.fromisoformat("2024-03-04 15:06:07"), "dd/mm/yy hh:mm", "2024-03-04 15:06:07"),
        (date(2024, 3, 4), "YYYY-MM-DD HH:MM:SS", "2024-03-04 00:00:00"),
        (time(15, 6), "h:mm AM/PM", "15:06:00"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05:00"),
    ],
)
def test_a_cell_gives_its_whole_value_whatever_its_format(read, value, number_format, text):
    assert read(workbook(number_format, items=[["a"], [value]])).rows == [(text,)]


@pytest.mark.parametrize("number_format", ["0", "#,##0", '"$"#,##0.00'])
def test_a_pay_sheet_is_read_to_the_cent(tmp_path, number_format):
    rows = [["owed", "worker_id", "currency", "reference"], [1212.4, "W1", "USD", "r1"]]
    (tmp_path / "paid.xlsx").write_bytes(workbook(number_format, pay=rows))

    assert [payment.amount for payment in read_sheet(tmp_path / "paid.xlsx")] == [121240]


def test_the_sheet_with_the_expected_columns_is_read(read):
    pairs = [["Title"], [], [None, "p1", "p2"], [None, "a", "b"], [], [None, "c"]]
    table = read(workbook(about=[["x", "y"], [1, 2]], pairs=pairs), "p1", "p2")
    assert list(table.records()) == [(4, {"p1": "a", "p2": "b"}), (6, {"p1": "c", "p2": ""})]
    assert "'pairs' was read, and not 'about'" in table.notes[0]


def test_a_formula_needs_its_value(read):
    data = workbook(items=[["a"], ["=1+1"]])
    with pytest.raises(InputError, match="row 2: cell A2 holds a formula"):
        read(data)
    data = edited(data, b"<v></v>", b"<v/>")
    assert read(edited(data, b"<v/>", b"<v>2</v>")).rows == [("2",)]


def test_a_wrongly_declared_size_loses_no_rows(read):
    data = edited(workbook(items=[["a"], [1], [2]]), b'ref="A1:A3"', b'ref="A1:A1"')
    assert read(data).rows == [("1",), ("2",)]


def test_damaged_empty_and_oversized_workbooks(read, monkeypatch):
    data = workbook(items=[["a"], [1]])
    for broken in (data[:-40], edited(data, b"</sheetData>", b"")):
        with pytest.raises(InputError, match="damaged"):
            read(broken)
    with pytest.raises(InputError, match="is empty"):
        read(workbook())
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(data))
    with pytest.raises(InputError, match="unpacks to more than"):
        read(data)
