"""A workbook's sheet, turned into CSV so that the same rules find its header and its empty rows."""

import csv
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
        with CalamineWorkbook.from_path(path) as book:
            sheet = _choose(book, name, settings)
    except (BadZipFile, CalamineError, OSError) as error:
        raise InputError(f"Cannot read {name} as a workbook; it may be damaged or protected: {error}.") from None
    with target.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
            for row in (sheet.iter_rows() if sheet.height else ())
        )
    return sheet.name


def _choose(book: CalamineWorkbook, name: str, settings: Settings) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if settings.sheet is not None:
        for found in names:
            if canonical(found) == canonical(settings.sheet):
                return book.get_sheet_by_name(found)
        raise InputError(
            f"{name} has no sheet {quoted(settings.sheet)}.{suggestion(settings.sheet, names)} "
            f"Its sheets are {listing(names)}."
        )
    sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    if not sheets:
        raise InputError(f"{name} is empty.")
    expected = Expected(settings)
    fits = [max(expected.fit(map(str, row)) for row in islice(sheet.iter_rows(), LINES_SEARCHED)) for sheet in sheets]
    best = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) > 1:
        raise InputError(f"{name} has the sheets {listing(sheet.name for sheet in best)}. Choose one with --sheet.")
    return best[0]
