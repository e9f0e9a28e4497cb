"""The CI jobs that run the gate."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from biascheck.settings.config import repository_root

SERVICES = ("github", "gitlab")
# Stands for data that has no path in the repository.
PLACEHOLDER = "predictions.csv"
GITHUB_FILE = Path(".github/workflows/biascheck.yml")
GITLAB_FILE, GITLAB_INCLUDED_FILE = Path(".gitlab-ci.yml"), Path(".gitlab/biascheck.yml")
SET_THE_URL = "In the CI settings, set the variable BIASCHECK_URL to the git URL from which you install biascheck."


class JobTemplate(Template):
    # The jobs have dollar signs of their own.
    delimiter = "%"


GITHUB_JOB = JobTemplate("""\
# The bias gate, with the rules in biascheck.toml.
# Set the repository variable BIASCHECK_URL to the git URL from which you install biascheck.
name: Bias
on: pull_request
permissions:
  contents: read
jobs:
  biascheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "git+$BIASCHECK_URL"
        env:
          BIASCHECK_URL: ${{ vars.BIASCHECK_URL }}
      # Add the step that writes the model's decisions here.
      - run: %command
      - if: always() && hashFiles('bias.md') != ''
        run: cat bias.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: bias-report
          path: bias.html
""")
# Exit 3 is not allowed to pass: with this config it means that some people could not be checked.
GITLAB_JOB = JobTemplate("""\
# The bias gate, with the rules in biascheck.toml.
# Set the CI/CD variable BIASCHECK_URL to the git URL from which you install biascheck.
biascheck:
  image: python:3.13
  script:
    - pip install "git+$BIASCHECK_URL"
    # Add the command that writes the model's decisions here.
    - %command
  artifacts:
    when: always
    paths: [bias.html]
    reports:
      junit: bias.xml
""")


class CiJob(NamedTuple):
    """`steps` are what is left for the user to do."""

    path: Path
    text: str
    steps: tuple[str, ...]


def job_for(service: str, data: Sequence[str], config: Path) -> CiJob:
    """Both services look for jobs at the repository's root, and run them there."""
    root = repository_root()
    paths = _from_root(data, root)
    steps = [SET_THE_URL, f"Have the job write the model's decisions to {', '.join(paths)} before it runs the gate."]
    words = ["biascheck", "report", *paths, "--config", Path(os.path.relpath(config, root)).as_posix()]
    if service == "github":
        path, template, summary = GITHUB_FILE, GITHUB_JOB, "bias.md"
    else:
        path, template, summary = GITLAB_FILE, GITLAB_JOB, "bias.xml"
        if os.path.lexists(root / GITLAB_FILE):
            path = GITLAB_INCLUDED_FILE
            steps.append(f"Add `- local: {path.as_posix()}` under `include:` in {GITLAB_FILE}, or the job never runs.")
            steps.append("If that file lists its stages and has no `test`, give the job a `stage:`.")
    # A JSON text is also a YAML text, whatever the paths hold.
    command = json.dumps(shlex.join([*words, "-o", summary, "-o", "bias.html"]), ensure_ascii=False)
    return CiJob(root / path, template.substitute(command=command), tuple(steps))


def _from_root(data: Sequence[str], root: Path) -> list[str]:
    paths = []
    for given in data:
        path = Path(os.path.normpath(Path(given).absolute()))
        # GitHub would evaluate `${{`, even between quotes.
        if given == "-" or "://" in given or "${{" in given or not path.is_relative_to(root.resolve()):
            return [PLACEHOLDER]
        paths.append(path.relative_to(root.resolve()).as_posix())
    return paths or [PLACEHOLDER]
