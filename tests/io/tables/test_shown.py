"""Rows and dates go by what a spreadsheet shows."""

import datetime as dt

import pytest

from activecc.io.tables import TableOptions, read_table
from activecc.io.tables.looks import formatted
from activecc.ui.llm.records import record

MOMENT = dt.datetime(2026, 5, 24, 15, 7, 9, 250_000)


def test_line_breaks_in_cells_do_not_count_as_rows(tmp_path):
    lines = ['"the\ntext",n', "one,1", '"two\n\nlines",2', "", '"a\r\nb",3', "last,4"]
    (tmp_path / "t.csv").write_bytes("\n".join(lines).encode())
    table = read_table(tmp_path / "t.csv", TableOptions(header=True))
    assert [table.row_number(row) for row in range(4)] == [2, 3, 5, 6]
    assert table.place(3).endswith("t.csv, line 10 (row 6 in a spreadsheet)")


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        ("DD/MM/YYYY", "24/05/2026"),
        (r"dd\.mm\.yy;@", "24.05.26"),
        ("m/d/yyyy h:mm AM/PM", "5/24/2026 3:07 PM"),
        (r"[$-409]dddd\,\ mmmm\ d", "Sunday, May 24"),
        ("d-mmm-yy", "24-May-26"),
        ('yyyy"年"m"月"d"日"', "2026年5月24日"),
        ("yyyy-mm-dd hh:mm:ss", "2026-05-24 15:07:09"),
        ("mm:ss.00", "07:09.25"),
        ("[$-407]dd.mm.yyyy", "24.05.2026"),
    ],
)
def test_a_date_is_spelt_by_its_format(number_format, shown):
    assert formatted(MOMENT, number_format) == shown


@pytest.mark.parametrize(
    "number_format", ["mm-dd-yy", "[$-F800]dddd, mmmm dd", "[$-407]d. mmmm", "ggge", "General"]
)
def test_a_spelling_that_the_file_leaves_open_is_iso(number_format):
    assert formatted(dt.datetime(2026, 5, 24), number_format) == "2026-05-24"


def test_a_person_sees_the_sheet_s_date_and_a_model_the_iso_one(needs, tmp_path):
    needs("openpyxl")
    from openpyxl import Workbook

    book = Workbook()
    for line in (["due", "n"], [dt.date(2026, 5, 24), 1], [dt.date(2026, 6, 5), 2]):
        book.active.append(line)
    book.active["A2"].number_format = "dd/mm/yyyy"
    book.save(tmp_path / "t.xlsx")
    due, _ = read_table(tmp_path / "t.xlsx").columns
    assert (due.shown(0), record([due], 0)) == ("24/05/2026", {"due": "2026-05-24"})


def test_a_time_alone_has_no_day():
    assert formatted(dt.time(0, 5), "h:mm AM/PM") == "12:05 AM"
    assert formatted(dt.time(0, 5), "dd/mm/yyyy") == "00:05:00"
