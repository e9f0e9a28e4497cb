from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from biascheck.sources import workbook
from tests.sources.samples import MATRICES, ROWS, put, read, refused, sizes
from tests.support import document

NAMES = ("sex", "label", "prediction")


def book(merge=(), **sheets):
    made = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
    made.save("a.xlsx")
    return "a.xlsx"


def test_the_sheet_with_the_data_is_found():
    data = [["Audit"], [], NAMES, *((sex, bool(label), float(pred)) for sex, label, pred in ROWS), [], ["By Al Lee"]]
    assert read(book(notes=[["sex", "as declared"]], data=data)) == MATRICES


def test_several_tables_need_a_choice():
    path = book(Jan=[NAMES[:2], ("F", 1)], Feb=[NAMES, *ROWS])
    assert "--sheet" in refused(path)
    assert read(f"{path} --sheet feb") == MATRICES
    assert "Did you mean 'Feb'?" in refused(f"{path} --sheet Febr")


def test_merged_cells_hold_for_all_their_rows():
    rows = [[], [], *((None, *row) for row in [NAMES, *ROWS])]
    assert read(book(["B4:B23", "B24:B43"], data=rows)) == MATRICES


def test_error_cells_are_missing():
    report = document(book(data=[NAMES, *ROWS, ("F", 1, "#N/A"), ("F", 1, "#DIV/0!")]) + " --facet sex")
    assert any("prediction is missing in 2 rows" in note for note in report["notes"])


def test_text_keeps_its_zeros():
    assert sizes(book(data=[["sex"], ["00501"], [501], [501.0]])) == {"501": 2, "00501": 1}


def test_typed_dates_beside_written_ones():
    days = [date(2026, 1, 2), datetime(2026, 1, 31, 23, 59), "01/02/2026"]
    path = book(data=[("sex", "day"), *(("F", day) for day in days)])
    report = document(f"{path} --facet sex --by day:month --date-format %d/%m/%Y")
    assert {segment["name"]: segment["rows"] for segment in report["segments"]} == {"2026-01": 2, "2026-02": 1}


@pytest.mark.parametrize("name", ["no_ending", "wrong.csv"])
def test_workbook_under_another_name(name):
    assert read(put(Path(book(data=[NAMES, *ROWS])).read_bytes(), name)) == MATRICES


def test_unusable_workbooks(monkeypatch):
    assert "empty" in refused(book())
    path = book(data=[NAMES, *ROWS])
    assert "damaged" in refused(put(Path(path).read_bytes()[:-200], "cut.xlsx"))
    monkeypatch.setattr(workbook, "LARGEST_UNPACKED", 100)
    assert "CSV" in refused(path)
