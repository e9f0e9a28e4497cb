import re

import pytest

from tests.sources.samples import BODY, HEADER, MATRICES, TEXT, put, read, refused, sizes


def quoted(text):
    return re.sub(r"[^,\n]+", r'"\g<0>"', text)


def with_column(name, value):
    return HEADER.replace("\n", f",{name}\n") + BODY.replace("\n", f",{value}\n")


SAME = {
    "semicolons": TEXT.replace(",", ";"),
    "tabs": TEXT.replace(",", "\t"),
    "pipes": TEXT.replace(",", "|"),
    "declared separator": "sep=;\n" + TEXT.replace(",", ";"),
    "byte order mark before a quote": "\ufeff" + quoted(TEXT),
    "windows line ends": TEXT.replace("\n", "\r\n"),
    "doubled returns": TEXT.replace("\n", "\r\r\n"),
    "bare returns": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "end-of-file mark": TEXT + "\x1a",
    "spaces before quotes": quoted(TEXT).replace(",", ", "),
    "spaces before quotes in rows only": "id," + HEADER + re.sub(r"(?m)^(.)", r'7, "\1"', BODY),
    "spaced quotes that hold quotes": with_column("note", "X").replace(",", ", ").replace("X", '"so, ""b"", "'),
    "names in another case": "Sex ,LABEL, Prediction\n" + BODY,
    "header as a comment": "# " + TEXT,
    "title": "Audit by sex,,\n,,\n" + TEXT,
    "title with an open quote": '"Audit by sex\n' + TEXT,
    "note that names a column": "Grouped by,sex\n\n" + TEXT,
    "name on two lines": with_column('"long\nnote"', "x"),
    "empty rows": TEXT.replace("\nM", '\n\n  \n,,\n"","",""\n, ,\nM', 1) + ",,\n",
    "rule under the header": HEADER + "---,-----,----------\n" + BODY + "\n(40 rows affected)\n",
    "markdown": re.sub(r"(?m)^(.+)$", r"| \1 |", HEADER + "---,---,---\n" + BODY).replace(",", " | "),
    "delimiter after every line": TEXT.replace("\n", ",\n"),
    "delimiter after rows only": HEADER + BODY.replace("\n", ",\n"),
    "delimiter after the header only": HEADER.replace("\n", ",\n") + BODY,
    "header repeated": TEXT.replace("\nM", "\n\ufeff" + HEADER + "M", 1),
    "header repeated in another style": TEXT.replace("\nM", '\n"Sex","LABEL","Prediction"\nM', 1),
    "footer after an empty row": TEXT + "\nMade by the HR system\nPage 1\n",
    "padded footer": TEXT + "Source: HR system,,\n",
    "footer in two cells": TEXT + ",,\nExported:,2026-01-31,\n",
    "comment at the end": TEXT + "# made on Monday, by Al\n",
    "repeated name that is unused": with_column("x,x", "1,2"),
    "NUL after a value": TEXT.replace("\nF,", "\nF\0,", 2),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_layout_changes_nothing(text):
    assert read(put(text)) == MATRICES


@pytest.mark.parametrize("above", ["", "\ufeff", "# notes\n", HEADER, "sex,label,y_hat\n"])
def test_supplied_columns(above):
    assert read(f"{put(above + BODY)} --columns sex,label,prediction") == MATRICES


def test_rows_that_look_like_a_numeric_header_are_kept():
    assert sizes(put("0,1\n0,1\n\n,\n0,1\n1,0\n") + " --columns sex,prediction") == {"0": 3, "1": 1}
    assert "'0' (2)" in refused(put("sex,0,1\nF,0,1\n,,\nM,0,1\nM,2,1\n") + " --label 0")


def test_title_that_is_just_a_column_name():
    assert sizes(put("Sex,\nsex,town\nF,Ely\nM,Ely\n")) == {"F": 1, "M": 1}


def test_last_rows_without_outcomes_are_data():
    assert sizes(put(TEXT + "Prefer not to say,,\n"))["Prefer not to say"] == 1
    assert sizes(put(TEXT + "\nF,,\n"))["F"] == 21


def test_last_rows_that_only_look_empty():
    assert sizes(put('sex\nF\n""\n')) == {"F": 1, None: 1}
    assert sizes(put("sex,note\nF,x\nM," + "x" * 200_000)) == {"F": 1, "M": 1}


def test_header_repeated_in_another_order():
    message = refused(put(TEXT + "sex,prediction,label\nF,1,0\n") + " --positive 1")
    assert "Line 42" in message and "another order" in message


@pytest.mark.parametrize("total", ["Total,,,,", "Grand Total:,,20,18,", "\nTOTAL,,,,\n,,,,"])
def test_totals_row_is_named(total):
    text = "id," + with_column("note", "x").replace("\n", "\n7,").removesuffix("7,") + total + "\n"
    assert "totals row" in refused(put(text))


def test_totals_row_can_be_filtered_out():
    path = put(TEXT + "Total,20,18\n")
    assert "Line 42" in refused(path) and "'18'" in refused(path)
    assert read(f"{path} --where sex!=total") == MATRICES


def test_total_as_an_ordinary_value():
    assert sizes(put("firm,sex\nTotal,F\nShell,M\nTotal,M\n")) == {"M": 2, "F": 1}


def test_repeated_name_must_agree():
    assert sizes(put("sex,sex\nF,F\nM,m\n")) == {"F": 1, "M": 1}
    assert "differ" in refused(put("sex,sex\nF,F\nM,F\n"))


def test_wrong_name_gets_the_nearest():
    assert "Did you mean 'prediction'?" in refused(put("A title\n" + TEXT) + " --prediction predicton")
