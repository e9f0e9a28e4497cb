import re

import pytest

from biascheck import audit, compare
from biascheck.render.candidates import publishing
from biascheck.render.option_names import without_option_names
from biascheck.render.publishing import for_page
from tests.render.test_html import words
from tests.support import decisions, save


@pytest.mark.parametrize(
    ("note", "on_a_page"),
    [
        ("Left out by --where: 3 rows.", "Left out by the row filter: 3 rows."),
        ("Not computed: FT without features (--feature).", "Not computed: FT without features."),
        ("To compare outcomes, add --label repaid --prediction approved", ""),
        ("Ids repeat. To take all rows as independent, add --no-id.", "Ids repeat."),
        ("They are audited; to leave rows out, use --where.", "They are audited."),
        ("--id had no effect.", "The setting 'id' had no effect."),
        (
            "'N. A.' is a group. If it means 'not known', add --missing 'race=N. A.', or --missing 'N. A.' for all.",
            "'N. A.' is a group. If it means 'not known', the audit's settings should say so.",
        ),
        ("'--where' and '--' are groups of a--id (or --odd).", "'--where' and '--' are groups of a--id (or --odd)."),
    ],
)
def test_a_note_keeps_its_facts_and_loses_its_options(note, on_a_page):
    assert without_option_names(note) == on_a_page


def test_a_pages_notes_and_inputs_name_no_option():
    groups = ("F", "Female", "Unknown", "Male", "other")
    rows = {(group, yes, 1 - yes, 1 - yes, "x"): 40 for group in groups for yes in (0, 1)}
    path = save("group,label,prediction,new,kind", rows)
    options = {"where": ["group!=other", "kind!=y"], "missing": "zzz", "pool": "group=Male,b"}
    report, comparison = (
        audit(path, "group", **options),
        compare(path, "group", models=["prediction", "new"], **options),
    )
    assert sum("--" in note for note in report.notes) >= 6 and "--adverse" in str(report)
    page, of_models = for_page(report), publishing.for_page(comparison)
    assert len(page.notes) == len(report.notes) and "look inverted" in report.to_markdown()
    assert "--" not in str([page.notes, page.inputs.lines, of_models.notes, of_models.lines])


def test_the_hiring_layout_and_the_score_plots_name_the_impact_ratio_in_words():
    hiring = audit(decisions(A=(0, 50), B=(0, 50)), "group", layout="hiring", fail_if="impact_ratio<0.8")
    assert "impact_ratio" not in hiring.to_markdown() + hiring.to_html()
    path = save("group,score", {(group, tenth / 10): 9 for group in "AB" for tenth in range(1, 10)})
    page = audit(path, "group", score="score", threshold="0.5", fail_if="impact_ratio<0.8").to_html()
    plots = words(re.search("Scores and thresholds.*?</details>", page, re.DOTALL)[0])
    assert "Impact ratio, by threshold" in plots and "impact_ratio" not in plots
