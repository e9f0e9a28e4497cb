"""What a page may say. HTML and Markdown draw `for_page(results)`, and never the results themselves."""

from collections.abc import Mapping
from dataclasses import replace

from biascheck.render.folders import results_without_folders
from biascheck.render.hidden_checks import covered_gate
from biascheck.render.hidden_groups import Covers, FacetCover, covered_for_group
from biascheck.render.hidden_sentences import covered_search, covered_sentences, covered_summary
from biascheck.render.option_names import lines_without_option_names, notes_without_option_names
from biascheck.results import Frozen, Results, Segment


def for_page(results: Results) -> Results:
    """The results with no folder of this machine, no option in a note, and no result of under `hide_under` people."""
    results = results_without_folders(results)
    inputs = results.inputs._replace(lines=lines_without_option_names(results.inputs.lines))
    return with_small_groups_hidden(replace(results, inputs=inputs, notes=notes_without_option_names(results.notes)))


def with_small_groups_hidden(results: Results) -> Results:
    if results.hide_under <= 1:
        return results
    covers: Covers = {
        (scope.name, facet.name): FacetCover(facet, results) for scope in results.scopes() for facet in scope.facets
    }
    search = results.search and covered_search(results.search, results)
    # By class, which is None for the metrics that are over all classes or have none.
    covers_by_class: dict[str | None, Covers] = {None: covers}
    for place, of_class in enumerate(results.classes):
        covers_by_class[of_class.name] = {
            (scope.name, facet.name): FacetCover(facet, results)
            for scope in results.scopes()
            for facet in scope.classes[place].facets
        }
    every_cover = (cover for of_class in covers_by_class.values() for cover in of_class.values())
    totals = (total.headcounts for scope in results.scopes() for total in (scope, *scope.classes))
    hides_a_total = any(headcounts.fewest_of_all() < results.hide_under for headcounts in totals)
    if search == results.search and not hides_a_total and not any(cover.hides_anything for cover in every_cover):
        return results
    whole, *segments = (_with_covered_classes(scope, covers_by_class, results.hide_under) for scope in results.scopes())
    whole_covers = [covers[None, facet.name] for facet in results.facets]
    return replace(
        results,
        notes=(*covered_sentences(results.notes, whole_covers), explanation_of_hiding(results.hide_under)),
        summary=covered_summary(results.summary, covers, whole_covers, results.hide_under),
        overall=whole.overall,
        facets=whole.facets,
        classes=whole.classes,
        segments=tuple(segments),
        search=search,
        gate=results.gate and covered_gate(results.gate, covers_by_class, results),
    )


def explanation_of_hiding(hide_under: int) -> str:
    return (
        f"Results of fewer than {hide_under:,} people are hidden on this page, and so are comparisons with them. "
        "If one of a group's error rates rests on so few, its others are hidden too, as they would give it away. "
        "These people still count in the totals, in the rest and in the gate, so a reader can often work out their "
        "results by subtraction. A hidden impact ratio can mean that a hidden group is the best off."
    )


def _with_covered_classes(scope: Segment, covers_by_class: Mapping[str | None, Covers], hide_under: int) -> Segment:
    classes = (
        _covered_scope(one._replace(name=scope.name), covers_by_class[one.name], hide_under)._replace(name=one.name)
        for one in scope.classes
    )
    return _covered_scope(scope, covers_by_class[None], hide_under)._replace(classes=tuple(classes))


def _covered_scope(scope: Segment, covers: Covers, hide_under: int) -> Segment:
    overall = scope.overall
    if scope.headcounts.fewest_of_all() < hide_under:
        overall = Frozen({id: covered_for_group(overall[id], id, scope.headcounts, 0, hide_under) for id in overall})
    facets = tuple(covers[scope.name, facet.name].covered_facet() for facet in scope.facets)
    return scope._replace(overall=overall, facets=facets)
