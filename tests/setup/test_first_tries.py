"""What a newcomer tries first is answered with what would work."""

import pandas as pd
import pytest

import biascheck
from tests.support import command, refusal, save


def test_a_table_of_applicants_and_selected_gets_its_options():
    path = save("Sex,Applicants,Selected", {("Female", 400, 80): 1, ("Male", 500, 150): 1})
    suggested = refusal(f"report {path}").split("biascheck ")[-1]
    assert "20.0% against 30.0%" in " ".join(command(suggested).out.split())
    assert "--out-of Applicants" in " ".join(command(f"report {path} --facet Sex").out.split())


def test_an_array_in_place_of_a_columns_name():
    frame = pd.DataFrame({"sex": ["F", "M"], "hired": [0, 1]})
    with pytest.raises(biascheck.InputError, match="add it to the data as a column"):
        biascheck.audit(frame, "sex", prediction=frame.hired.to_numpy())
