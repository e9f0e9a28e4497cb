"""`make bench [ONLY="size features"]` prints the tables of docs/performance.md."""

import json
import sys
import time

from tests.benchmark.inputs import CONTROLS, FEATURES, MODELS
from tests.benchmark.timing import biascheck, data, peer, script, side_by_side

FACETS = "--facet sex --facet race"
ALL_21 = "--facet sex --strata band --feature income --feature score --feature band --definitions clarify"
SEARCHED = "sex,race,age,income,region,weight,score,job,plan,channel"
RULES = "--fail-if 'impact_ratio<0.8' --fail-if 'worse(impact_ratio)>0.02'"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def shown(timing):
    return f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB"


def versus(ratio, target, is_most=False):
    met = ratio <= target if is_most else ratio >= target
    return f"{ratio:.2f}× ({'at most' if is_most else 'at least'} {target}{'' if met else '; **missed**'})"


def report(name, options=FACETS):
    return biascheck("report", name, options)


def size():
    header("Input", "biascheck", "Aequitas", "Speed-up (goal)", "Bare pyarrow read", "Time over that (goal)")
    for name, target, most_over_floor in (
        ("10k.csv", 5, None),
        ("1m.csv", 5, None),
        ("10m.csv", 5, 1.5),
        ("10m-strings.csv", 5, 1.15),
        ("10m.parquet", 10, 1.5),
    ):
        own, other, floor = side_by_side(
            report(name), peer("aequitas_audit", name), script("peers/bare_read.py", name), runs=3
        )
        over = own.seconds / floor.seconds
        to_floor = versus(over, most_over_floor, True) if most_over_floor else f"{over:.2f}×"
        row(name, shown(own), shown(other), versus(other.seconds / own.seconds, target), shown(floor), to_floor)


def counts():
    header("Input", "biascheck", "DuckDB, counts alone", "Time over that", "Polars, counts alone", "Time over that")
    for name in ("10k.csv", "1m.csv", "10m.csv", "10m-strings.csv", "10m.parquet"):
        own, *others = side_by_side(report(name), peer("duckdb_count", name), peer("polars_count", name), runs=3)
        cells = [cell for other in others for cell in (shown(other), f"{own.seconds / other.seconds:.2f}×")]
        row(name, shown(own), *cells)


def scale():
    header("Options", "10m.csv", "100m.csv", "Time, for 10× the rows")
    for options in ("", "--score score --threshold '>median' --metrics all", "--label income --prediction age"):
        small, large = side_by_side(
            *(report(name, f"{FACETS} {options}") for name in ("10m.csv", "100m.csv")), runs=1, warm_up=not options
        )
        row(f"`{options}`" if options else "none", shown(small), shown(large), f"{large.seconds / small.seconds:.1f}×")


def features():
    header("Feature, on 10 million rows", "With it", "Without", "Time over that (goal)")
    for title, name, options, plain, target in (
        ("An intersection", "10m.csv", f"{FACETS} --facet sex+race", FACETS, 2),
        ("Weights", "10m.csv", f"{FACETS} --weight weight", FACETS, 2),
        ("Score metrics, every score distinct", "10m-distinct.csv", f"{FACETS} --score score", FACETS, 4),
        ("10,000 groups, against 10", "10m-groups.csv", "--facet g10000", "--facet g10", 3),
    ):
        own, base = side_by_side(report(name, options), report(name, plain), runs=3)
        row(title, shown(own), shown(base), versus(own.seconds / base.seconds, target, True))


def shapes():
    header("Job, on 1 million rows", "With it", "The plain report", "Time over that (goal)")
    two_models = f"{FACETS} --versus old"
    joined = f"--join {data('1m-rich.csv')} --key id --strata job --facet plan"
    models = " ".join(f"--model m{number}" for number in range(MODELS))
    for title, command, name, options, target in (
        ("200 segments, `--versus`", "report", "1m-segments.csv", f"{two_models} --by s200", 4),
        ("The same with two rules", "report", "1m-segments.csv", f"{two_models} --by s200 {RULES}", 4),
        ("2,000 segments, `--versus`", "report", "1m-segments.csv", f"{two_models} --by s2000", 40),
        ("The same with two rules", "report", "1m-segments.csv", f"{two_models} --by s2000 {RULES}", 40),
        ("10,000 groups, to JSON", "report", "1m-groups.csv", "--facet g10000 --format json", 6),
        ("`--join --key`", "report", "1m.csv", joined, 3),
        (f"`compare`, {MODELS} models", "compare", "1m-models.csv", f"{FACETS} {models}", 3),
        (f"`compare`, {MODELS} models of amounts", "compare", "1m-estimates.csv", f"{FACETS} {models}", 3),
        ("`compare --sweep`", "compare", "1m.csv", f"{FACETS} --model prediction --sweep score", 3),
    ):
        own, plain = side_by_side(biascheck(command, name, options), report(name), runs=3)
        row(title, shown(own), shown(plain), versus(own.seconds / plain.seconds, target, True))


def ids():
    header("Job, on 1 million rows of 200,000 people", "With `--id`", "Without", "Time over that")
    for title, options in (
        ("Two facets", FACETS),
        ("1,000 groups, `--versus`", "--facet shop --versus old"),
        ("1,000 groups, 40 strata", "--facet shop --strata job"),
    ):
        own, plain = side_by_side(
            *(report("1m-persons.csv", f"{options} {id}") for id in ("--id person", "--no-id")), runs=3
        )
        row(title, shown(own), shown(plain), f"{own.seconds / plain.seconds:.2f}×")


def flip():
    header("Job", "biascheck", "Goal")
    options = " ".join(f"--feature x{number}" for number in range(FEATURES))
    (own,) = side_by_side(report("200k-features.csv", f"--facet sex {options}"), runs=1)
    goal = "at most 10 s" + "; **missed**" * (own.seconds > 10)
    row(f"The flip test: 200,000 rows, {FEATURES} features", shown(own), goal)


def amounts():
    header("Job, on 1 million rows", "biascheck", "Fairlearn's MetricFrame", "Speed-up (goal)")
    own, other = side_by_side(
        report("1m-amounts.csv", f"{FACETS} --label price --prediction estimate"),
        peer("fairlearn_amounts", "1m-amounts.csv"),
        runs=3,
    )
    row("Amounts, with MAE and RMSE", shown(own), shown(other), versus(other.seconds / own.seconds, 10))


def regressions():
    header("Job, on 1 million rows", "biascheck", "pyfixest", "Speed-up (goal)")
    controls = "--control " + ",".join(f"x{number}" for number in range(CONTROLS))
    for title, options, job in (
        (f"A logit with {CONTROLS} controls", controls, "logit"),
        (f"Least squares with {CONTROLS} controls", f"--prediction pay --task numeric {controls}", "least_squares"),
        ("Errors clustered by `--id`, of 200,000 people", "--id person", "clustered"),
        ("The logit, with those clustered errors", f"{controls} --id person", "clustered_logit"),
    ):
        own, other = side_by_side(
            report("1m-controls.csv", f"--facet sex {options}"), peer("pyfixest_fit", "1m-controls.csv", job), runs=3
        )
        row(title, shown(own), shown(other), versus(other.seconds / own.seconds, 3))
    (own,) = side_by_side(report("10m-controls.csv", f"--facet sex {controls}"), runs=1, warm_up=False)
    row("The logit on 10 million rows", shown(own), "", "under 500 MB" + "; **missed**" * (own.megabytes >= 500))


def peers():
    header("Job", "biascheck", "Peer", "Speed-up (goal)")
    job = f"--config {data('1m-flip.json')} --out clarify"
    own, typed, other = side_by_side(
        biascheck("clarify", "1m-flip.csv", job),
        report("1m-flip.csv", ALL_21),
        peer("smclarify_audit", "1m-flip.csv"),
        runs=1,
    )
    title = "1 million rows, 3 features"
    row(
        f"`clarify`, all 21 metrics: {title}",
        shown(own),
        f"smclarify, {shown(other)}",
        versus(other.seconds / own.seconds, 10),
    )
    row("The same through `report`, for both groups", shown(typed), "", f"{other.seconds / typed.seconds:.2f}×")

    own, other = side_by_side(
        report("1m-rich.csv", f"{FACETS} --search {SEARCHED}"), peer("aequitas_audit", "1m-rich.csv")
    )
    title = "`--search`: 1 million rows, 10 columns"
    row(title, shown(own), f"Aequitas, plain audit, {shown(other)}", versus(other.seconds / own.seconds, 1))

    own, other = side_by_side(
        biascheck("batch", "10k.batch", f"{FACETS} --out site"), peer("aequitas_audit", "10k.csv"), runs=3
    )
    five = 5 * other.seconds
    row(
        "`batch`: 200 files of 10,000 rows",
        shown(own),
        f"Aequitas, 5 runs on one, {five:.2f} s",
        versus(five / own.seconds, 1),
    )


def calls():
    header("Job", "biascheck", "Peer", "Speed-up (goal)")
    everything = json.dumps({"facets": ["sex", "race"], "metrics": "all"})
    own, call = side_by_side(
        report("10k.csv", f"{FACETS} --metrics all --format json"),
        script("on_frame.py", "10k.csv", everything),
    )
    (other,) = side_by_side(peer("fairlearn_bootstrap", "10k.csv"), runs=1, warm_up=False)
    title = "Intervals on every metric: 10,000 rows"
    row(title, shown(own), f"Fairlearn, 8 rates, {shown(other)}", versus(other.seconds / own.seconds, 100))
    row(
        "The same, the Python call alone",
        f"{call.inside:.3f} s",
        f"{other.inside:.1f} s",
        versus(other.inside / call.inside, 100),
    )

    for name in ("10k.csv", "10m.parquet"):
        call, other = side_by_side(
            script("on_frame.py", name, '{"facets": ["sex", "race"]}'), peer("aequitas_audit", name), runs=3
        )
        title = f"The call alone, on a DataFrame of {name.split('.')[0]} rows"
        row(title, f"{call.inside:.3f} s", f"Aequitas, {other.inside:.3f} s", versus(other.inside / call.inside, 1))


def interfaces():
    header("Feature, on 1 million rows", "Terminal", "JSON", "HTML", "Batch of that file", "Python call, to JSON")
    for title, name, options in (
        ("Plain", "1m-rich.csv", {}),
        ("`--metrics all --score`", "1m-rich.csv", {"metrics": "all", "score": "score"}),
        ("A median threshold", "1m-rich.csv", {"score": "score", "threshold": ">median"}),
        ("`--where`, `--fail-if`", "1m-rich.csv", {"where": "age>30", "fail-if": "impact_ratio<0.8"}),
        ("`--by day:month`", "1m-rich.csv", {"by": "day:month"}),
        ("`--versus`", "1m-rich.csv", {"versus": "old"}),
        ("`--search`", "1m-rich.csv", {"search": SEARCHED}),
        ("`--feature`", "1m-rich.csv", {"feature": "income"}),
        ("`--join --key`", "1m.csv", {"join": data("1m-rich.csv"), "key": "id", "strata": "job", "facet": "plan"}),
        ("1,000 strata", "1m-groups.csv", {"strata": "g1000"}),
        ("10,000 groups", "1m-groups.csv", {"facet": "g10000"}),
    ):
        typed = " ".join(f"--{key} '{value}'" for key, value in options.items()) + f" {FACETS}" * (
            "facet" not in options
        )
        timings = side_by_side(
            *(report(name, f"{typed} --format {form}") for form in ("table", "json", "html")),
            biascheck("batch", name, f"{typed} --out one"),
            script("on_frame.py", name, json.dumps({"facet": ["sex", "race"]} | options)),
            runs=1,
        )
        row(title, *map(shown, timings[:-1]), f"{timings[-1].inside:.2f} s")


def containers():
    header("Input", "biascheck")
    for title, name in (
        ("CSV of 500 columns, 100,000 rows", "100k-wide.csv"),
        ("CSV with quoted, multi-line text, 10 million rows", "10m-quoted.csv"),
        ("gzip, 1 million rows", "1m.csv.gz"),
        ("JSON Lines, 1 million rows", "1m.jsonl"),
        ("xlsx, 100,000 rows", "100k.xlsx"),
        ("1,000 Parquet parts, 1 million rows", "1m.parts"),
    ):
        row(title, shown(*side_by_side(report(name), runs=3)))


PARTS = {
    part.__name__: part
    for part in (
        size,
        counts,
        features,
        shapes,
        ids,
        flip,
        amounts,
        regressions,
        peers,
        calls,
        interfaces,
        containers,
        scale,
    )
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {unknown.pop()!r}. The parts are {', '.join(PARTS)}.")
for chosen in sys.argv[1:] or PARTS:
    started = time.perf_counter()
    PARTS[chosen]()
    print(f"The part `{chosen}` took {time.perf_counter() - started:.0f} s.", file=sys.stderr)
