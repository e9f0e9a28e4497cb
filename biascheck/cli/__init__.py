"""The command line: its commands and exit codes. Nothing heavy is imported until a command runs."""

import gc
import os
import sys
from typing import NoReturn

import click

from biascheck.cli.batch import batch
from biascheck.cli.clarify import clarify
from biascheck.cli.metrics import metrics
from biascheck.cli.output import complain
from biascheck.cli.report import report
from biascheck.errors import BAD_INPUT, FAULT, INTERRUPTED, InputError
from biascheck.version import VERSION


@click.group(commands=[report, batch, clarify, metrics], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="biascheck")
def cli() -> None:
    """Shows whether a data set or a model treats groups of people differently.

    \b
    Start with:
      biascheck report data.csv --facet sex

    \b
    Exit codes: 0 done, 1 a rule is breached, 2 bad usage or input,
    3 inconclusive, 4 a fault in biascheck.
    """


def main(arguments: list[str] | None = None) -> int:
    """Python and Click both exit 1 on an error, which here would mean a breach."""
    try:
        return int(cli.main(arguments, "biascheck", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except (InputError, OSError) as error:
        complain(f"Error: {error}")
        return BAD_INPUT
    except Exception as error:
        if os.environ.get("BIASCHECK_DEBUG"):
            sys.excepthook(*sys.exc_info())
        complain(
            f"This is a fault in biascheck: {error!r}\nSet BIASCHECK_DEBUG=1 for the details, and please report it."
        )
        return FAULT


def run() -> NoReturn:
    # Start-up is most of a small report: BLAS threads are of no use here, nor is collecting during imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    code = main()
    gc.freeze()
    sys.exit(code)
