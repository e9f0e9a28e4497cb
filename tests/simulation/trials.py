"""Measures many trials in one go, each as a segment of one table."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from biascheck.analysis.facets import Analysis, analyse
from biascheck.gate import judge, read_baseline
from biascheck.notes.inputs import describe
from biascheck.plan import Invocation
from biascheck.planning import make_plan
from biascheck.settings.config import python_settings
from biascheck.sources import open_source
from biascheck.tallies.scan import tally
from biascheck.tallies.scopes import Scopes


class Trials:
    """Each sample is a mapping of columns. Its `group` holds numbers from 0, and `options` are those of `audit`."""

    def __init__(self, samples, **options):
        columns = {name: np.concatenate([sample[name] for sample in samples]) for name in samples[0]}
        trial = np.repeat(np.arange(len(samples)), [len(sample["group"]) for sample in samples])
        self._table, self._options = pa.table(columns | {"trial": trial}), options
        with open_source(self._table, self._settings()) as source:
            plan = make_plan(source, self._settings(), Invocation())
            counted = tally(source, plan.columns, plan.statistics)
        self.plan = plan.narrowed(counted)
        whole, self._analysis = analyse(counted, self.plan)
        self._inputs = describe(counted, self.plan, whole, "trials")
        (self.facet,) = self._analysis.facets
        counts = self.facet.counts
        # For each measured group: its trial, and its number there.
        self.trial = np.array(counts.scopes.names, int)[counts.scopes.of_group]
        self.group = np.array(counts.names, int)

    def _settings(self, **more):
        return python_settings("group", None, {"by": "trial", **self._options, **more})

    def each(self):
        """In order, each trial's analysis, as if it were a whole data set."""
        by_trial = {int(scope.scope_names[0]): scope for scope in self._analysis.each_scope()}
        return [
            Analysis([_as_whole(scope.facets[0])], _as_whole(scope.overall)) for _, scope in sorted(by_trial.items())
        ]

    def judge(self, **gate_options):
        """A function from one trial's analysis to its gate."""
        settings = self._settings(**gate_options)
        with open_source(self._table, settings) as source:
            policy = make_plan(source, settings, Invocation()).gate
        baseline = read_baseline(policy)
        return lambda analysis: judge(policy, baseline, analysis, None, self._inputs)[0]


def _as_whole(facet):
    return replace(facet, counts=replace(facet.counts, scopes=Scopes.single(None, len(facet.counts.names))))
