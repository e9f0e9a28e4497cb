"""One regression on the group in pyfixest, reading only the columns that it needs."""

import sys

import pandas as pd
import pyfixest

CONTROLS = [f"x{number}" for number in range(10)]
TERMS = " + ".join(["sex", *CONTROLS])

path, job = sys.argv[1:]


def read(*columns):
    return pd.read_csv(path, usecols=["sex", *columns], engine="pyarrow")


if job == "logit":
    fit = pyfixest.feglm(f"prediction ~ {TERMS}", read("prediction", *CONTROLS), family="logit", vcov="hetero")
elif job == "least_squares":
    fit = pyfixest.feols(f"pay ~ {TERMS}", read("pay", *CONTROLS), vcov="hetero")
elif job == "clustered_logit":
    rows = read("prediction", "person", *CONTROLS)
    fit = pyfixest.feglm(f"prediction ~ {TERMS}", rows, family="logit", vcov={"CRV1": "person"})
else:
    fit = pyfixest.feols("prediction ~ sex", read("prediction", "person"), vcov={"CRV1": "person"})
print(fit.tidy())
