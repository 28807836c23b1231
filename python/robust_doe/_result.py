"""What a study found, and its tables."""

import html
import json
from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from robust_doe import _native
from robust_doe._factors import Levels
from robust_doe._rows import Rows


class Result:
    """The analysis of a study or a table. Print it for the summary; a notebook shows the report."""

    def __init__(self, findings: _native.Findings, levels: Levels | None = None) -> None:
        self._findings = findings
        self._levels = levels or Levels()

    @cached_property
    def _json(self) -> dict[str, Any]:
        return dict(json.loads(self._findings.json()))

    def to_dict(self) -> dict[str, Any]:
        """Everything, as `doe analyze --json` prints it."""
        return self._json

    @property
    def best(self) -> dict[str, Any]:
        """The recommended configuration, as the function receives it."""
        best = self._findings.best()
        if best is None:
            raise ValueError("no trial has succeeded, so nothing is recommended")
        return self._levels.restore(best)

    @property
    def recommended(self) -> dict[str, Any] | None:
        """The recommended configuration's `factors`, with its `mean`, `std` and `criterion`."""
        return self._json["recommended"] and dict(self._json["recommended"])

    @property
    def confirmation(self) -> dict[str, Any] | None:
        """What it did on fresh seeds: `mean`, `std`, `mean_interval`, `baseline` and more."""
        return self._json["confirmation"] and dict(self._json["confirmation"])

    @property
    def importance(self) -> dict[str, Any]:
        """Each factor's share of the variation of `mean` and of `std`."""
        return dict(self._json["importance"])

    @property
    def notes(self) -> list[str]:
        """How a table was read: the defaults that were taken, and what was merged or left out."""
        return self._findings.notes()

    @cached_property
    def configurations(self) -> Rows:
        """A row per configuration, best first."""
        figures = ("n", "failed", "mean", "std", "ucl", "sn", "cpu", "mse")
        entries = self._json["configurations"]
        return Rows._of([_beside(entry["factors"], {name: entry[name] for name in figures}) for entry in entries])

    @cached_property
    def trials(self) -> Rows:
        """A row per finished trial. The `failure` of one that raised holds its traceback."""
        settings, outcomes, metrics = self._findings.trials()
        return Rows(_beside(_beside(settings, Rows._of([dict(pairs) for pairs in metrics]).columns), outcomes))

    def to_pandas(self) -> Any:
        """The configurations as a pandas data frame; `trials.to_pandas()` has the trials."""
        return self.configurations.to_pandas()

    def to_polars(self) -> Any:
        """The configurations as a polars data frame."""
        return self.configurations.to_polars()

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report, which is also written to `path` if that is given."""
        page = self._findings.html()
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def to_text(self, full: bool = False) -> str:
        """The summary that the `doe` command prints, or with `full` every table."""
        return self._findings.text(full)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and script apart from the notebook's.
        page = html.escape(self.to_html())
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts" style="width:100%;height:800px;border:0"></iframe>'


def _beside(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Both sets of columns. One of the second whose name is taken, as by a factor `n`, gets an underscore."""
    return {**first, **{f"{name}_" if name in first else name: value for name, value in second.items()}}
