"""A batch's output folder: the names of its reports, which files it may replace, and what an earlier run left."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, takewhile
from pathlib import Path
from urllib.parse import unquote

from biascheck.errors import InputError
from biascheck.files import check_outputs, page_by_biascheck, refuse_to_replace, set_aside, write_whole
from biascheck.sources.formats import is_report, uncompressed
from biascheck.sources.locations import Location
from biascheck.spelling import canonical

INDEX = "index.html"
REPORT_FORMATS = ("html", "json")
LONGEST_NAME = 60
# Both are in templates/index.html.j2. A file with no report has `data-report` in place of its link.
INDEX_MARK = '<table class="files">'
LISTED_REPORT = re.compile(r'(?:href="\./|data-report=")([^"]+)\.json"')


def report_names(files: Sequence[Location]) -> list[str]:
    """Each file's stem, led by its folders if another has the same. No two match, even where case is ignored."""
    stems = [uncompressed(file).stem for file in files]
    stem_uses = Counter(map(canonical, stems))
    folders = [file.absolute().parent.parts for file in files]
    shared_depth = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
    names, taken = [], {Path(INDEX).stem}
    for folder, stem in zip(folders, stems, strict=True):
        leading = folder[shared_depth:] if stem_uses[canonical(stem)] > 1 else ()
        base = re.sub(r"[^\w.=-]+", "_", "-".join([*leading, stem])).lstrip(".-")[-LONGEST_NAME:] or "report"
        candidates = chain([base], (f"{base}-{number}" for number in count(2)))
        name = next(candidate for candidate in candidates if canonical(candidate) not in taken)
        names.append(name)
        taken.add(canonical(name))
    return names


class ReportFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def report_path(self, name: str, format: str) -> Path:
        return self.path / f"{name}.{format}"

    def _report_paths(self, names: Iterable[str]) -> list[Path]:
        return [self.report_path(name, format) for name in names for format in REPORT_FORMATS]

    def has_index(self) -> bool:
        return INDEX_MARK in page_by_biascheck(self.path / INDEX)

    def holds_report(self, real_path: Location) -> bool:
        if not isinstance(real_path, Path) or real_path.parent != self.path.resolve():
            return False
        return real_path.suffix == ".html" or (real_path.suffix == ".json" and _is_our_report(real_path))

    def check_writable(self, names: Iterable[str], other_outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
        """Refuses to replace an input, or a file that biascheck did not write."""
        index, reports = self.path / INDEX, self._report_paths(names)
        check_outputs([index, *reports, *other_outputs], inputs)
        real_reports = {path.resolve() for path in reports}
        for path in other_outputs:
            if path.resolve() in real_reports:
                raise InputError(f"Cannot write the list of files to {path}: a report has that name. Choose another.")
        foreign = [path for path in reports if path.exists() and not _is_our_report(path)]
        if index.exists() and not self.has_index():
            foreign.insert(0, index)
        refuse_to_replace(foreign, command="batch")

    def set_aside_all_but(self, names: Collection[str], inputs: Sequence[Path]) -> None:
        """Reports that the earlier index lists, and this run will not make again, would pass for current."""
        listed = map(unquote, LISTED_REPORT.findall(page_by_biascheck(self.path / INDEX)))
        dropped = [name for name in listed if name not in names and Path(name).name == name]
        in_use = {path.resolve() for path in inputs}
        existing = [path for path in self._report_paths(dropped) if path.is_file() and path.resolve() not in in_use]
        set_aside(filter(_is_our_report, existing))

    def empty_reports(self, names: Iterable[str]) -> None:
        """Emptied and not removed, so that the new reports keep the old ones' permissions."""
        write_whole({path: [] for path in self._report_paths(names) if path.exists()})

    def remove_reports(self, names: Iterable[str]) -> None:
        for path in self._report_paths(names):
            path.unlink(missing_ok=True)


def _is_our_report(path: Path) -> bool:
    # A run that was killed leaves the reports that it had emptied.
    if path.stat().st_size == 0:
        return True
    return bool(page_by_biascheck(path)) if path.suffix == ".html" else is_report(path)
