"""The options that turn an audit into a check that passes or fails."""

from pathlib import Path

from biascheck.settings import values
from biascheck.settings.option import OptionSection, TableForm, option, switch
from biascheck.settings.rules import Rule, Waiver


class GateOptions(OptionSection):
    heading = "Gate"

    fail_if: tuple[Rule, ...] = option(
        name="fail-if",
        metavar="RULE",
        help='Exit 1 if this is true of any group, such as "impact_ratio<0.8", "abs(DPPL)>0.1" or "worse(DI)>0.05".',
        parse=Rule.parse,
        repeatable=True,
        needs_quotes=True,
        table_form=TableForm.ONE_VALUE,
    )
    waive: tuple[Waiver, ...] = option(
        name="waive",
        metavar="RULE",
        help="Accept a known breach of a rule, with a reason, until a date.",
        parse=Waiver.parse,
        repeatable=True,
        table_form=TableForm.ONE_VALUE,
        on_command_line=False,
    )
    baseline: Path | None = option(
        name="baseline",
        metavar="FILE",
        help="An earlier JSON report, with which worse() rules compare this run.",
        parse=values.path,
        is_path=True,
    )
    allow_inconclusive: bool = switch(
        name="allow-inconclusive",
        help="Exit 0, not 3, if a value is past its limit but that could be chance.",
    )
    strict: bool = switch(
        name="strict",
        help="Pass a group only if its whole interval is within the limit.",
    )
    whole_population: bool = switch(
        name="whole-population",
        help="The rows are everyone, not a sample, as in a payroll. A rule then fails on its value alone.",
    )
