"""A workbook's sheet, turned into CSV so that the same rules find its header and its empty rows."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from biascheck.errors import InputError, listing, quoted, suggestion
from biascheck.settings import Settings
from biascheck.sources.header import LINES_SEARCHED, Expected
from biascheck.spelling import canonical

# A sheet is held in memory whole.
LARGEST_UNPACKED = 1 << 30


def export_sheet(path: Path, name: str, settings: Settings, target: Path) -> str:
    """Writes the chosen sheet to `target`, and returns the sheet's name."""
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise InputError(f"{name} unpacks to more than the limit of 1 GB. Save the sheet as CSV.")
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheet = _choose(book, name, settings)
    except (BadZipFile, CalamineError, OSError) as error:
        raise InputError(f"Cannot read {name} as a workbook; it may be damaged or protected: {error}.") from None
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row] for row in _rows(sheet)
        )
    return sheet.name


def _rows(sheet: CalamineSheet) -> Iterator[list[object]]:
    """A cell that is merged downward stores its value only in the first of its rows, but means it for all."""
    if sheet.start is None:
        return
    # Calamine yields the empty rows above the table, but not the empty columns to its left.
    left, last_row = sheet.start[1], sheet.start[0] + sheet.height - 1
    merged: dict[int, list[int]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for at in range(top + 1, min(bottom, last_row) + 1) if 0 <= column - left < sheet.width else ():
            merged.setdefault(at, []).append(column - left)
    above: list[object] = []
    for at, cells in enumerate(sheet.iter_rows()):
        row = list[object](cells)
        for column in merged.get(at, ()):
            row[column] = above[column]
        yield row
        above = row


def _choose(book: CalamineWorkbook, name: str, settings: Settings) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    if settings.sheet is not None:
        for found in names:
            if canonical(found) == canonical(settings.sheet):
                return load(found)
        raise InputError(
            f"{name} has no sheet {quoted(settings.sheet)}.{suggestion(settings.sheet, names)} "
            f"Its sheets are {listing(names)}."
        )
    sheets = [sheet for sheet in map(load, names) if sheet.height]
    if not sheets:
        raise InputError(f"{name} is empty.")
    expected = Expected(settings)
    fits = [max(expected.fit(map(str, row)) for row in islice(sheet.iter_rows(), LINES_SEARCHED)) for sheet in sheets]
    # A label or a prediction tells data from a list of its columns, but is no reason to prefer one table.
    merits = [(named, conventional > 0) for named, conventional in fits]
    best = [sheet for sheet, merit in zip(sheets, merits, strict=True) if merit == max(merits)]
    if len(best) > 1:
        raise InputError(f"{name} has the sheets {listing(sheet.name for sheet in best)}. Choose one with --sheet.")
    return best[0]
