"""Opens files, globs and folders as one source, each file with the reader for its format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.sources.file_versions import FileVersion, unchanged
from biascheck.sources.formats import TEXT_FORMATS, UNSUPPORTED, format_by_content, format_of, is_report, is_writers_log
from biascheck.sources.locations import Location, location_of
from biascheck.sources.options import ReadOptions
from biascheck.sources.parts import Parts
from biascheck.sources.paths import STANDARD_INPUT, check_copies, find_files
from biascheck.sources.scratch import Scratch, local_copy
from biascheck.sources.source import Source
from biascheck.sources.text_file import HEAD_BYTES, TextFile
from biascheck.spelling import tidy

# A caller's own way to read a text file. Where it gives None, the usual way is taken.
TextReader = Callable[[TextFile], Source | None]

_JSON_RECORD = re.compile(rb'(\xef\xbb\xbf)?[\s[]*\{\s*"')
_ARFF_START = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s")
_CAPTURED_DATA = rb'"captureData"\s*:\s*\{'


def open_files(given: list[str], options: ReadOptions, scratch: Scratch, read_text: TextReader | None = None) -> Parts:
    paths, passed_over = find_files(given)
    named = set(map(location_of, given))
    check_copies(path for path in paths if path not in named)
    if len(paths) > 1:
        _refuse_what_is_not_data(paths)
    versions = [FileVersion.of(path.absolute()) for path in paths if path != STANDARD_INPUT and path.is_file()]
    with unchanged(versions):
        files = {path: _open_file(path, options, scratch, read_text) for path in paths}
    for file in files.values():
        file.has_decimal_comma = options.decimal == ","
    if len(files) == 1:
        name = files[paths[0]].name
    else:
        name = f"{given[0]}{' and more' if len(given) > 1 else ''} ({counted(len(files), 'file')})"
    return Parts(name, files, passed_over, versions)


def _refuse_what_is_not_data(paths: Sequence[Location]) -> None:
    """A shell's `*` names these too. Only the user can say that a named file is not meant."""
    for path in paths:
        if is_report(path) or is_writers_log(path):
            what = "a report of biascheck" if is_report(path) else "a record that Spark keeps beside its parts"
            raise InputError(
                f"{path} is {what}, not data. Leave it out, or name the folder or a pattern in quotes, "
                "in which such files are passed over."
            )


def _open_file(given: Location, options: ReadOptions, scratch: Scratch, read_text: TextReader | None) -> Source:
    """Each reader is imported only when it is needed, as imports decide the time of a small run."""
    name = "standard input" if given == STANDARD_INPUT else str(given)
    if better_form := UNSUPPORTED.get(given.suffix.lower()):
        raise InputError(f"biascheck does not read {name}. Save it as {better_form}.")
    if given != STANDARD_INPUT and given.is_dir():
        from biascheck.sources.delta import DeltaFolder

        return DeltaFolder(given.absolute(), name)
    is_pipe = given == STANDARD_INPUT or not given.is_file()
    # Spark's workers have another working folder.
    path = local_copy(given, name, scratch) if is_pipe else given.absolute()
    file_format = format_by_content(path) or format_of(given)
    if file_format == "zip":
        return _open_zip(_on_this_machine(path, name, scratch), name, options, scratch, read_text)
    return _open_as(file_format, path, name, options, scratch, read_text)


def _on_this_machine(path: Location, name: str, scratch: Scratch) -> Path:
    return path if isinstance(path, Path) else local_copy(path, name, scratch)


def _open_zip(path: Path, name: str, options: ReadOptions, scratch: Scratch, read_text: TextReader | None) -> Source:
    from biascheck.sources.archives import is_workbook, unpack_table

    if is_workbook(path) or format_of(Path(name)) == "workbook":
        return _open_workbook(path, name, options, scratch)
    table = unpack_table(path, name, scratch)
    file_format = format_by_content(table.path) or format_of(table.path)
    if file_format == "zip" and not is_workbook(table.path):
        raise InputError(f"{name} holds another zip, {quoted(table.member)}. Unpack it first.")
    file_format = "workbook" if file_format == "zip" else file_format
    source = _open_as(file_format, table.path, f"{name}, file {tidy(table.member)}", options, scratch, read_text)
    source.notes = [*table.notes, *source.notes]
    return source


def _open_as(
    file_format: str | None,
    path: Location,
    name: str,
    options: ReadOptions,
    scratch: Scratch,
    read_text: TextReader | None,
) -> Source:
    if file_format is None or file_format in TEXT_FORMATS:
        return _open_text(file_format, TextFile(path, name, options.encoding), options, scratch, read_text)
    if file_format == "parquet":
        from biascheck.sources.parquet import ParquetFile

        return ParquetFile(path, name)
    if file_format == "arrow":
        from biascheck.sources.arrow_file import ArrowFile

        return ArrowFile(path, name)
    local_path = _on_this_machine(path, name, scratch)
    if file_format == "workbook":
        return _open_workbook(local_path, name, options, scratch)
    from biascheck.sources.labelled_files import ReadStatFile, StataFile, catalog_beside

    if file_format == "stata":
        return StataFile(local_path, name)
    catalog = catalog_beside(local_path) if file_format == "sas7bdat" else None
    return ReadStatFile(local_path, name, file_format, encoding=options.encoding, catalog=catalog)


def _open_text(
    file_format: str | None, file: TextFile, options: ReadOptions, scratch: Scratch, read_text: TextReader | None
) -> Source:
    start = b"" if file_format == "delimited" else file.read(HEAD_BYTES)
    if file_format == "arff" or _ARFF_START.match(start):
        from biascheck.sources.arff import open_arff

        return open_arff(file, options, scratch)
    is_json = bool(_JSON_RECORD.match(start))
    if is_json:
        _refuse_captured_data(start, file.name, options)
    if read_text and (source := read_text(file)):
        return source
    if is_json or file_format == "json":
        from biascheck.sources.json_lines import open_json

        return open_json(file, options.expected, scratch)
    from biascheck.sources.delimited import open_delimited

    if options.escape:
        from biascheck.sources.rewriters import QuoteDoubler

        file.rewriters.append(partial(QuoteDoubler, options.escape))
    return open_delimited(file, options)


def _open_workbook(path: Path, name: str, options: ReadOptions, scratch: Scratch) -> Source:
    from biascheck.sources.delimited import open_delimited
    from biascheck.sources.workbook import export_sheet

    exported = scratch(".csv")
    sheet = export_sheet(path, name, options, exported)
    file = TextFile(exported, f"{name}, sheet {sheet.name}", encoding=None)
    return open_delimited(file, replace(options, delimiter=","), sheet.notes)


def _refuse_captured_data(start: bytes, name: str, options: ReadOptions) -> None:
    """Such records with the named columns beside them are ordinary JSON Lines."""
    has_columns = options.expected.given and all(
        f'"{column}"'.encode().lower() in start.lower() for column in options.expected.given if "+" not in column
    )
    if re.search(_CAPTURED_DATA, start) and not has_columns:
        raise InputError(
            f"{name} is captured data from SageMaker Model Monitor (application/sagemakercapturejson), which "
            "biascheck does not read. Decode its inputs and outputs into a table, such as a CSV file."
        )
