"""Translates a config's JMESPath expressions into the layout by which JSON data is read."""

from pathlib import Path

from biascheck.clarify.config import Config
from biascheck.clarify.options import JobOptions
from biascheck.errors import InputError
from biascheck.sources.nested_json import JsonLayout, flatten, has_a_list_named
from biascheck.sources.options import ReadOptions
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile


class JsonData:
    """`named` gives the column into which each expression went, for the files opened so far."""

    def __init__(self, config: Config, options: JobOptions) -> None:
        self.config = config
        self.options = options
        self.named: dict[str, str] = {}

    def open(self, file: TextFile, *, is_lines: bool, read_options: ReadOptions, target: Path) -> Source | None:
        """None for flat JSON Lines, which need no expressions."""
        features = self.config.features or _usual_features(file, is_lines)
        if not features and is_lines:
            return None
        if not features:
            raise InputError('For JSON the config needs "features", a JMESPath such as "instances[*].features".')
        extras = {"--prediction": self.options.prediction, "--score": self.options.score, "--key": self.options.key}
        layout = JsonLayout(
            is_lines=is_lines,
            features=str(features),
            outcomes=self._outcomes(),
            extras={option: text for option, text in extras.items() if text},
            headers=self.config.headers,
        )
        source, self.named = flatten(file, layout, read_options, target)
        return source

    def _outcomes(self) -> dict[str, str]:
        outcomes = {"label": str(self.config.label)}
        if self.config.predicted_label is not None and not self.config.predicted_label_dataset_uri:
            outcomes["predicted_label"] = str(self.config.predicted_label)
        if outcomes["label"] == outcomes.get("predicted_label"):
            raise InputError("In the config, label and predicted_label are the same expression. Correct one.")
        return outcomes


def _usual_features(file: TextFile, is_lines: bool) -> str | None:
    """A Model Monitor config leaves `features` to its schedule. These are SageMaker's own layouts."""
    if not has_a_list_named("features", file):
        return None
    return "features" if is_lines else "instances[*].features"
