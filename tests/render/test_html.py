import html
import math
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biascheck import audit
from biascheck.render.axes import axis_for
from tests.support import command, decisions, matrices, save

UNEQUAL = {"A": (200, 100, 100, 600), "B": (400, 50, 250, 300)}


def report(path, **options):
    return audit(path, facets=options.pop("facets", ["group"]), **options)


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", "", page, flags=re.DOTALL)).split())


def metric_block(page, id):
    return next(block for block in page.split('<details class="metric"')[1:] if f"<code>{id}</code>" in block)


def reading_row(page, id, group):
    return next(row for row in metric_block(page, id).split("<tr>") if f"<bdi>{group}</bdi>" in row)


def assert_sound(page):
    """No broken number in a tag, no mark off its chart, and no link to nowhere."""
    tags = " ".join(re.findall(r"<[a-z][^>]*>", page))
    assert not re.search(r"\b(nan|inf|None)\b", tags)
    assert all(0 <= float(at) <= 100 for at in re.findall(r' (?:c?[xy][12]?|width)="([^"]+)%"', tags))
    ids = re.findall(r' id="([^"]+)"', tags)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([^"]+)"', tags)) <= set(ids)


def varied(rows=600):
    cells = (
        ("FM"[at % 2] if at % 23 else "", "xyz"[at % 3], f"2024-{at % 7 + 1:02}-15", at % 100 / 100, at % 5 < 3)
        for at in range(rows)
    )
    counted = {(*own[:4], int(own[4]), int(own[3] > 0.4), int(own[3] > 0.6)): 1 for own in cells}
    return save("group,site,day,score,label,prediction,old", counted)


def test_every_metric_has_its_readings_formula_and_meanings():
    found = report(matrices(**UNEQUAL), metrics="all")
    text = words(found.to_html())
    for group in found.facets[0].groups:
        for id, finding in group.metrics.items():
            own = found.definitions[id]
            assert all(
                part in text for part in (finding.reading, own.question, own.formula, own.above, own.below) if part
            )
    assert found.overall["GE"].reading in text


def test_the_verdict_and_main_gaps_come_before_the_details():
    found = report(matrices(**UNEQUAL), fail_if=["impact_ratio<0.8"], title="Loans", about=["Source=ledger"])
    text = words(found.to_html())
    order = [
        "Loans",
        "Fail: a rule is breached",
        found.summary.conclusion,
        found.summary.highlights[0].evidence,
        "ledger",
        "How to read the charts",
    ]
    places = [text.index(part) for part in (*order, found.command, f"biascheck {found.version}")]
    assert places == sorted(places)
    assert not re.search(r"\b(fair|compliant|lawful)\b", text)


def test_the_page_needs_no_script_and_no_other_file():
    page = report(matrices(**UNEQUAL)).to_html()
    assert not re.search(r"<script|\bsrc=|url\(|@import|https?:", page)


def test_a_gap_that_could_be_chance_is_not_drawn_as_a_finding():
    clear = reading_row(report(decisions(A=(300, 1000), B=(600, 1000))).to_html(), "DI", "A")
    unsure = reading_row(report(decisions(A=(3, 10), B=(6, 10))).to_html(), "DI", "A")
    assert 'href="#worse"' in clear and "clearly worse off" in clear and "few rows" not in clear
    assert 'href="#chance"' in unsure and "worse" not in unsure and "few rows" in unsure


@pytest.mark.parametrize(("id", "word"), [("recall", "undefined"), ("TE", "infinite")])
def test_a_value_that_is_no_number_is_a_word_and_no_mark(id, word):
    page = report(matrices(A=(0, 0, 10, 30) if id == "recall" else (5, 5, 0, 30), B=(20, 5, 5, 30))).to_html()
    row = reading_row(page, id, "A")
    assert f">{word}</b>" in row and "<use" not in row
    assert_sound(page)


def test_a_limit_is_drawn_and_no_rounding_hides_its_breach():
    page = report(decisions(A=(7999, 20000), B=(10000, 20000)), fail_if=["DI<0.8"]).to_html()
    row = reading_row(page, "DI", "A")
    assert ">0.7999</b>" in row and 'class="limit"' in row and 'class="badge fail"' in row
    assert 'class="limit"' not in metric_block(page, "DPPL")


def test_names_stay_text():
    names = ["<img src=x>", '"><script>', "{{7*191}}", "a\u202eb", "nan%"]
    path = decisions(**{name: (10 + 15 * at, 100) for at, name in enumerate(names)})
    page = report(path, title="</title><img>", about=["<i>=<u>"], fail_if=["DI<0.8"]).to_html()
    assert not re.search("<img|<script|<i>|<u>|\u202e", page)
    assert all(name in words(page) for name in (*names[:3], r"a\u202eb"))
    assert_sound(page)


def test_right_to_left_names_are_isolated_within_sentences():
    page = report(decisions(**{"مصر العربية": (30, 100), "עברית": (60, 100)})).to_html()
    assert re.search("<bdi>مصر العربية</bdi>[^<]+ than [^<]*<bdi>עברית</bdi>[^<]*30.0%", page)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"facets": ["group+site"]}, "Which combinations stand out?"),
        ({"strata": "site"}, "Does the gap hold within each site?"),
        ({"score": "score"}, "Calibration: positive labels, by score"),
        ({"by": "day:month"}, "How does it move from month to month?"),
        ({"by": "day:year"}, "How does it move from year to year?"),
        ({"by": "site", "reference": "group=F"}, "Does it differ by site?"),
        ({"versus": "old", "metrics": "DI"}, "Accuracy, all rows"),
        ({"versus": "old", "reference": "largest", "metrics": "all"}, "Before:"),
        ({"search": "site,score"}, "Subgroups served worst"),
        ({}, "of unknown group been on either side"),
        ({"metrics": "GE", "facets": ["group+site"], "by": "site", "fail_if": ["GE>0.01"]}, "Generalized entropy"),
        ({"min_group_size": 1000, "fail_if": ["DI<0.8"]}, "Inconclusive"),
        ({"where": ["group=F"], "score": "score", "strata": "site"}, "1 group,"),
    ],
)
def test_each_option_shows(options, expected):
    page = report(varied(), **options).to_html()
    assert expected in words(page)
    assert_sound(page)


@pytest.mark.parametrize("scores", [(0, 0), (5, 5), (1e-9, 3e-9), (-1e12, 1e12), (1e15, 1e15 + 2)])
def test_scores_of_any_size_can_be_drawn(scores):
    path = save("group,score", {("A", scores[0]): 40, ("B", scores[1]): 40, ("C", ""): 5})
    assert_sound(report(path, score="score").to_html())


def test_many_groups_come_worst_first_and_the_rest_are_folded_or_left_to_json():
    sizes = {}
    for count in (500, 2000):
        groups = {f"g{at}": (10, 20) for at in range(count)} | {"last": (0, 60)}
        page = report(decisions(**groups)).to_html()
        assert re.search(r'<th scope="row"><bdi>(\w+)', page)[1] == "last"
        assert "485 more groups" in page and "The JSON report has all" in page
        sizes[count] = len(page)
    assert sizes[2000] < 1.05 * sizes[500] < 1_500_000


def test_many_segments_are_capped_but_keep_the_one_that_stands_out():
    counted = {(group, f"s{at}", yes): 40 for at in range(70) for group in "AB" for yes in (0, 1)}
    counted |= {("A", "tiny", 0): 35, ("B", "tiny", 1): 35}
    page = report(save("group,site,prediction", counted), by="site", metrics="DI").to_html()
    assert "Of 71 segments, these are the 60" in page and '<th scope="row"><bdi>tiny</bdi>' in page


def test_the_notebook_view_keeps_its_styles_in_a_frame():
    view = report(matrices(**UNEQUAL))._repr_html_()
    assert re.findall(r"<(\w+)", view) == ["iframe"]
    assert "Main gaps" in html.unescape(view)


def test_the_index_puts_trouble_first_and_links_to_each_report():
    decisions("a.csv", A=(500, 1000), B=(500, 1000))
    decisions("b é.csv", A=(300, 1000), B=(500, 1000))
    Path("c&.csv").write_text("x,y\n1,2\n")
    assert command("batch . --facet group --fail-if DI<0.8 --out site").code == 2
    page = Path("site/index.html").read_text(encoding="utf-8")
    text = words(page)
    assert text.index("c&.csv") < text.index("b é.csv") < text.index("a.csv") and "30.0%" in text
    links = re.findall(r'<a href="([^"]+)"', page)
    assert len(links) == 4 and all(Path("site", unquote(link)).exists() for link in links)
    assert_sound(page)


@given(st.lists(st.floats(), max_size=5), st.floats(), st.floats())
def test_any_numbers_fall_on_their_axis(values, one_end, other_end):
    interval = min(one_end, other_end), max(one_end, other_end)
    axis = axis_for(values, "number", [interval])
    assert 2 <= len(axis.ticks) <= 5
    for value in values:
        strip = axis.strip(value, interval)
        assert (strip is not None) == math.isfinite(value)
        assert not strip or all(0 <= at <= 100 for at in (strip.position, *(strip.reach or ())))
