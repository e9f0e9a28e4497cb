"""The report's one legend: what each symbol means, and each metric's sign."""

import math
from collections.abc import Iterable, Iterator, Sequence

from biascheck.display import level_text, plain_number, same
from biascheck.render.blocks import Block, Paragraph, bullets
from biascheck.render.sections.cells import BETTER, CHANCE, CLEAR, FEW_ROWS_MARK, WORSE
from biascheck.render.sections.groups import groups_with_all_metrics
from biascheck.render.sections.section import Importance, Section, View
from biascheck.results import FEW_ROWS, Definition, Finding, Party

OTHER_PARTY: dict[Party, Party] = {"group": "reference", "reference": "group"}


def legend(view: View) -> Iterator[Section]:
    yield Section(kind="legend", title="How to read this", blocks=_blocks(view), importance=Importance.EVIDENCE)


def _blocks(view: View) -> Iterator[Block]:
    results = view.results
    yield Paragraph(_symbols(view), is_minor=True)
    if view.is_full:
        yield bullets([_in_full(definition) for definition in results.definitions.values()], is_minor=True)
        return
    # Two groups have each metric's meaning on its own line.
    groups = [
        group for facet in results.facets if not view.is_pair(facet) for group in groups_with_all_metrics(facet, view)
    ]
    definitions = view.definitions_of(groups[0].metrics) if groups else []
    # A pair's lines, and a page's matrix, have the names already.
    names_are_shown = view.medium != "terminal" or view.has_pair
    entries_by_sign: dict[str, list[str]] = {}
    for definition in definitions:
        sign, name = _sign(definition, [group.metrics[definition.id] for group in groups])
        id_spells_the_name = name.lower() == definition.id.replace("_", " ")
        is_known = id_spells_the_name or (names_are_shown and name == definition.plain_name)
        if not is_known:
            entries_by_sign.setdefault(sign, []).append(f"{definition.id} ({name})")
        elif definition.parity is not None:
            entries_by_sign.setdefault(sign, []).append(definition.id)
    yield bullets([f"{sign}: {', '.join(entries)}." for sign, entries in entries_by_sign.items()], is_minor=True)


def _symbols(view: View) -> str:
    results = view.results
    meanings = [f"{WORSE} clearly worse off", f"{BETTER} clearly better off", f"{CLEAR} clearly different"]
    if view.has_pair:
        meanings.append(f"{CHANCE} could be chance")
    meanings.append(f"{FEW_ROWS_MARK} rests on under {FEW_ROWS} rows")
    level = level_text(results.inputs.confidence)
    text = f"Marks: {'; '.join(meanings)}. Each is one {level} test."
    if results.inputs.versus and not view.is_full:
        text += f' "before" is {results.inputs.versus.column} ({CLEAR} if it clearly moved).'
    if view.is_full:
        text += f" Brackets hold the {level} interval."
    elif view.medium == "terminal":
        text += " --full has intervals."
    return text


def _sign(definition: Definition, findings: Sequence[Finding]) -> tuple[str, str]:
    """What the sign means, in words that many metrics share, and what to call the metric after them."""
    name, parity = definition.plain_name, definition.parity
    if parity is None:
        return "A group's own " + ("amount" if definition.unit == "amount" else "rate"), name
    if definition.is_to_best_group:
        return f"Below {parity:g} is behind the best-off group", name
    if not definition.compared:
        return f"A size only, where {parity:g} is no gap", name
    if favoured := _party_above(parity, ((finding.value, finding.favours) for finding in findings)):
        return f"Above {parity:g} favours the {favoured}", name
    if higher := _party_above(parity, ((finding.value, finding.higher) for finding in findings)):
        return f"Above {parity:g}, the {higher}'s is higher", definition.compared
    return _side_in_words(definition).removesuffix("."), name


def _party_above(parity: float, values_and_parties: Iterable[tuple[float, Party | None]]) -> Party | None:
    """The side that values above parity point to, if all the findings that have a side agree."""
    parties = {
        party if value > parity else OTHER_PARTY[party]
        for value, party in values_and_parties
        if party and not math.isnan(value) and not same(value, parity)
    }
    return parties.pop() if len(parties) == 1 else None


def _side_in_words(definition: Definition) -> str:
    side, meaning = ("Above", definition.above) if definition.above else ("Below", definition.below or "")
    return f"{side} {plain_number(definition.parity or 0)}, {meaning[:1].lower()}{meaning[1:]}"


def _in_full(definition: Definition) -> str:
    meaning = definition.use if definition.parity is None else _side_in_words(definition)
    return f"{definition.id}: {definition.title}. {meaning}"
