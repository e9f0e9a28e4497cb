"""What a report says about rows that belong together: the id that it used or passed over, and copied segments."""

from collections.abc import Iterator
from itertools import compress

from biascheck.analysis.facets import Analysis
from biascheck.display import counted
from biascheck.messages import listing
from biascheck.tallies.id_sums import IdCounts, IdTable
from biascheck.tallies.scan import Tally

# With fewer ids, a group's interval is very wide, and the reader should know why.
FEW_IDS = 10


def count_ids(tally: Tally) -> int | None:
    """A blank id counts as a person of its own."""
    table = next(iter(tally.facets.values())).tables.get(IdCounts)
    return round(table.copies.sum()) if isinstance(table, IdTable) else None


def whose_rows(tally: Tally) -> str:
    """The words that follow the number of rows in a report's first lines."""
    columns, ids = tally.columns, count_ids(tally)
    if tally.copies > 1:
        return f" of {counted(tally.values.rows / tally.copies, 'person', 'people')}, each once in every segment"
    if ids is None or ids == tally.values.rows:
        return ""
    remark = " (found by its name)" if "id" in columns.found_by_name else ""
    return f" of {counted(ids, 'person', 'people')} by {columns.id}{remark}"


def on_ids(tally: Tally, whole: Analysis) -> Iterator[str]:
    columns = tally.columns
    if tally.copies > 1:
        yield (
            f"All {tally.copies:,} segments have the same counts by group and label, so they are taken as copies of "
            "one set of people, who count once in the tests of the whole. If they are different people, add --no-id."
        )
    if columns.unused_id:
        yield (
            f"Values of {columns.unused_id} repeat across groups, and rows are taken as independent. If rows with one "
            f"value are one person, pair or list, add --id {columns.unused_id}."
        )
    if not columns.id:
        return
    is_unasked = "id" in columns.found_by_name
    if count_ids(tally) == tally.values.rows:
        if not is_unasked:
            yield f"--id had no effect, as no value of {columns.id} repeats."
        return
    if is_unasked:
        yield (
            f"Values of {columns.id} repeat, so intervals and tests take the rows with one value as one person's. "
            "To take all rows as independent, add --no-id."
        )
    for facet in whole.facets:
        counts, ids = facet.counts, facet.comparison.individuals
        if few := list(compress(counts.names, (ids < FEW_IDS) & (ids < facet.comparison.people))):
            yield (
                f"There are too few ids to be sure of much in these groups of {counts.facet}, however many rows they "
                f"have: {listing(few)}. Each has under {FEW_IDS} values of {columns.id}."
            )
