"""One small data set, and the check that some form of it was read rightly."""

from pathlib import Path

import pyarrow as pa

from biascheck import audit
from tests.support import document, refusal

MATRICES = {"F": (4, 6, 2, 8), "M": (8, 2, 4, 6)}
CELLS = ((1, 1), (1, 0), (0, 1), (0, 0))
ROWS = [(sex, *cell) for sex, four in MATRICES.items() for cell, n in zip(CELLS, four, strict=True) for _ in range(n)]
HEADER = "sex,label,prediction\n"
BODY = "".join("{},{},{}\n".format(*row) for row in ROWS)
TEXT = HEADER + BODY
TABLE = pa.table(dict(zip(("sex", "label", "prediction"), map(list, zip(*ROWS, strict=True)), strict=True)))
RECORDS = TABLE.to_pylist()


def put(content, path="data.csv"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def matrices_in(report):
    (facet,) = report["facets"]
    assert facet["unknown_rows"] == 0
    found = {group["name"]: tuple(group["counts"][c] for c in ("tp", "fn", "fp", "tn")) for group in facet["groups"]}
    assert report["rows"] == sum(map(sum, found.values()))
    return found


def read(line):
    return matrices_in(document(f"{line} --facet sex"))


def read_frame(data, **options):
    return matrices_in(audit(data, facets=["sex"], **options).to_dict())


def refused(line):
    return refusal(f"report {line} --facet sex")


def sizes(line):
    """Rows by group, with the unknown ones under None."""
    (facet,) = document(f"{line} --facet sex")["facets"]
    unknown = {None: facet["unknown_rows"]} if facet["unknown_rows"] else {}
    return {group["name"]: group["rows"] for group in facet["groups"]} | unknown
