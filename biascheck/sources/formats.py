"""Tells what kind of file a path is, by its ending and its first bytes."""

import re

from biascheck.sources.locations import Location, first_bytes
from biascheck.sources.text_file import COMPRESSIONS

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".feather", ".arrow", ".arrows"], "arrow"),
    **dict.fromkeys([".sav", ".zsav"], "sav"),
    ".dta": "stata",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
    ".arff": "arff",
}
TEXT_FORMATS = ("delimited", "json", "arff")
SIGNATURES = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"ARROW1\0\0": "arrow",
    b"\xff\xff\xff\xff": "arrow",
    b"<stata_dta>": "stata",
    # Before Stata 13, a file starts with its version, its byte order and a one.
    **{bytes([version, byte_order, 1]): "stata" for version in range(110, 116) for byte_order in (1, 2)},
    b"$FL2": "sav",
    b"$FL3": "sav",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD*******LIB": "xport",
}
# Data in a form that is not read, and the form to save it in.
UNSUPPORTED = {
    ".xlsb": "xlsx or CSV",
    **dict.fromkeys([".xz", ".lz4"], "gzip"),
    **dict.fromkeys([".orc", ".avro"], "Parquet"),
}
DELTA_LOG = "_delta_log"

REPORT_START_BYTES = 256
LONGEST_FIRST_RECORD = 1 << 20
_REPORT_STARTS = (
    # A report, the summary of a batch, and a report as CSV.
    rb'\{\s*"schema_version":\s*\d+,\s*"biascheck_version":\s*"[^"]*",\s*"(title|exit_code)":',
    rb'\{\s*"schema_version":\s*\d+,\s*"exit_code":\s*\d+,\s*"files":\s*\[',
    rb"(\xef\xbb\xbf)?kind,segment,facet,group,reference,rows,metric,value,",
)
_JSON_RECORDS = rb"(\xef\xbb\xbf)?\s*(\{.*\}\s*(\n|$)|\[\s*\{)"
_WRITERS_LOG = r"_SUCCESS|_(committed|started)_\w+|_(common_)?metadata|\..*\.crc"


def uncompressed(path: Location) -> Location:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def format_of(path: Location) -> str | None:
    """The format that the ending declares."""
    return FORMATS.get(uncompressed(path).suffix.lower())


def format_by_content(path: Location) -> str | None:
    """A binary format shows in the first bytes, also of a pipe or under a wrong ending."""
    start = first_bytes(path, max(map(len, SIGNATURES)))
    return next((file_format for signature, file_format in SIGNATURES.items() if start.startswith(signature)), None)


def is_report(path: Location) -> bool:
    """Whether biascheck wrote this file. One key is not enough, as data may have a `schema_version` too."""
    if path.suffix.lower() not in (".json", ".csv") or not path.is_file():
        return False
    start = first_bytes(path, REPORT_START_BYTES)
    return any(re.match(pattern, start) for pattern in _REPORT_STARTS)


def is_writers_log(path: Location) -> bool:
    """Whether this is one of the files in which Spark describes its parts. An empty one does no harm."""
    return bool(re.fullmatch(_WRITERS_LOG, path.name)) and path.is_file() and bool(first_bytes(path, 1))


def is_named_like_a_part(path: Location) -> bool:
    return path.name.startswith(("part-", "0000"))


def is_delta_table(path: Location) -> bool:
    return path.is_dir() and (path / DELTA_LOG).exists()


def holds_data(path: Location) -> bool:
    """In a folder, a .json file may be a manifest, and one with no ending may be a warehouse's export."""
    ending = path.suffix.lower()
    if ending == ".json":
        return bool(re.match(_JSON_RECORDS, first_bytes(path, LONGEST_FIRST_RECORD)))
    if ending == ".sav":
        # Pickled models are often given this ending.
        return format_by_content(path) == "sav"
    if not uncompressed(path).suffix and path.is_file():
        is_compressed = bool(ending)
        return is_compressed or is_named_like_a_part(path) or format_by_content(path) == "parquet"
    # A part that cannot be read is refused later, not left out. An archive is more likely where the parts came from.
    return format_of(path) is not None or ending in UNSUPPORTED
