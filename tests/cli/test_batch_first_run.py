from pathlib import Path

import pytest

from tests.support import command, refusal, save


@pytest.mark.parametrize(("options", "folder"), [("--out site", "site"), ("", "reports")])
def test_a_batch_without_a_facet_suggests_a_command_that_runs(options, folder):
    for name in "bc":
        save("sex,approved", {(sex, yes): 40 for sex in "FM" for yes in (0, 1)}, f"exports/{name}.csv")
    Path("exports/a.parquet").write_text("broken")
    message = refusal(f"batch exports {options}")
    assert "Could hold the groups" in message and not Path(folder).exists()
    suggested = message.partition("biascheck batch ")[2].strip()
    assert suggested.startswith("exports ") and "--facet sex" in suggested and "--prediction approved" in suggested
    Path("exports/a.parquet").unlink()
    assert command(f"batch {suggested}").code == 0 and Path(folder, "b.html").exists()


def test_a_batch_with_no_facet_and_no_data_still_asks_for_the_facet():
    assert "--facet" in refusal("batch nothing --out site")
