import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources.samples import MATRICES, ROWS, put, read, refused
from tests.support import document


def main(key=str):
    return put("id,sex,label\n" + "".join(f"{key(at)},{sex},{label}\n" for at, (sex, label, _) in enumerate(ROWS)))


def extra(key=str, order=range(40), name="id"):
    return put(f"{name};prediction\n" + "".join(f"{key(at)};{ROWS[at][2]}\n" for at in order), "extra.csv")


BACKWARD = range(39, -1, -1)


@pytest.mark.parametrize("size", [37, 1 << 20])
def test_by_position_and_by_key(size, block_size):
    block_size(size)
    assert read(f"{main()} --join {extra()} --delimiter ,") == MATRICES
    assert read(f"{main()} --join {extra(order=BACKWARD)} --key id") == MATRICES


@pytest.mark.parametrize("left, right", [("{}", " {}.0"), ("ab {}", "AB\xa0 {}"), ("é{}", "e\u0301{}")])
def test_spellings_of_a_key(left, right):
    assert read(f"{main(left.format)} --join {extra(right.format, BACKWARD)} --key id") == MATRICES


def test_long_keys_stored_as_floats():
    columns = {"id": [1e11 + at for at in BACKWARD], "prediction": [ROWS[at][2] for at in BACKWARD]}
    pq.write_table(pa.table(columns), "extra.parquet")
    assert read(f"{main(lambda at: 10**11 + at)} --join extra.parquet --key id") == MATRICES


def test_keys_that_lost_their_zeros():
    assert "'01'" in refused(f"{main('{:02}'.format)} --join {extra(order=range(1, 40))} --key id")


def test_position_is_refused_where_ids_show_another_order():
    assert "--key 'id'" in refused(f"{main()} --join {extra(order=BACKWARD)}")


def test_unmatched_rows_are_counted():
    notes = document(f"{main()} --facet sex --join {extra(order=range(3, 40))} --key id")["notes"]
    assert any("Unmatched by id: 3 rows" in note for note in notes)


def test_joins_that_are_refused():
    assert "repeated" in refused(f"{main()} --join {extra(order=[0, 1, 1])} --key id")
    assert "40 rows" in refused(f"{main()} --join {extra(order=range(39))}")
    assert "--key" in refused(f"{main()} --join {extra('x{}'.format)} --key id")
