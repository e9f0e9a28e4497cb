"""The options that say who is compared with whom."""

from biascheck.settings.option import OptionSection, option
from biascheck.settings.values import REFERENCE_RULES, Bins, GroupSize, Pool, Reference, Renaming


class GroupOptions(OptionSection):
    heading = "Who is compared"

    facets: tuple[str, ...] = option(
        name="facet",
        metavar="COL",
        help="The column that holds the groups, such as sex. Each of its values is a group. Write sex+race for "
        "each combination of two columns.",
        repeatable=True,
        for_first_run=True,
    )
    reference: tuple[Reference, ...] = option(
        name="reference",
        metavar="WHO",
        help="Whom each group is compared with: rest (everyone else, the default), largest (the largest group), "
        "highest (the best-off group), or one group, as in race=White.",
        parse=Reference.parse,
        repeatable=True,
        completions=REFERENCE_RULES,
    )
    bins: tuple[Bins, ...] = option(
        name="bins",
        metavar="COL=25,45",
        help="Make groups from a column of numbers. age=25,45 gives under 25, 25 to under 45, and 45 or over.",
        parse=Bins.parse,
        repeatable=True,
    )
    pool: tuple[Pool, ...] = option(
        name="pool",
        metavar="COL=A,B",
        help="Treat these values of a column as one group.",
        parse=Pool.parse,
        repeatable=True,
    )
    rename: tuple[Renaming, ...] = option(
        name="rename",
        metavar="COL=1:Female,2:Male",
        help="Show names in place of a column's codes. Other options take the code or the name.",
        parse=Renaming.parse,
        repeatable=True,
    )
    min_group_size: GroupSize | None = option(
        name="min-group-size",
        metavar="N|N%",
        help="A group with fewer rows than this gets no impact ratio, and rules skip it unless its gap is clear.",
        parse=GroupSize.parse,
    )
