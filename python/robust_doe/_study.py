"""Studies whose trial is a Python function, or is run by the caller."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, SupportsFloat
from weakref import WeakValueDictionary

from robust_doe import _native
from robust_doe._changes import Watch
from robust_doe._factors import Levels
from robust_doe._options import sections, to_json
from robust_doe._result import Result
from robust_doe._rows import CodedRows, Rows

Score = SupportsFloat | Mapping[str, SupportsFloat]
Function = Callable[[dict[str, Any], int], Score]

_HEADING = "# Written by robust_doe, which rewrites it from its arguments.\n"
_STORED: "WeakValueDictionary[Path, Study]" = WeakValueDictionary()


@dataclass(frozen=True)
class Trial:
    """A configuration to run on a seed."""

    id: int
    config: dict[str, Any]
    seed: int


class Study:
    """A search space and its results so far.

    A factor is a list of levels, an interval as `(low, high)` or `(low, high, "log")`, a SciPy distribution,
    a dict with the keys of the study file, or a constant. `seeds` is a count or a list, and `noise` names
    other outer factors. `options` are the keys of the study file's [search], [goal], [design] and [analysis].

    With a `path`, results are journalled beside that study file. A later study resumes from them, and closes this one.
    """

    def __init__(
        self,
        factors: Mapping[str, Any],
        *,
        seeds: int | Iterable[int] | None = None,
        noise: Mapping[str, Any] | None = None,
        baseline: Mapping[str, Any] | None = None,
        path: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        self._levels = levels = Levels()
        study = {
            "factors": levels.factors(factors),
            "outer": ({} if seeds is None else {"seed": seeds}) | levels.factors(noise or {}),
            "baseline": {name: levels.label(name, value) for name, value in (baseline or {}).items()},
        }
        json = to_json(study | sections(options, ("search", "goal", "design", "analysis")))
        file = None if path is None else _study_file(Path(path)).absolute()
        self._tuner = _open(file, _native.compose(json)) if file else _native.Tuner(json)
        self._watch: Watch | None = Watch(file and file.with_suffix(".doe"))
        if file:
            _STORED[file] = self

    def tune(self, function: Function, budget: int | None = None, **running: Any) -> Result:
        """Searches until the study holds `budget` trials, the last of which confirm the winner on fresh seeds.

        `running` takes `n_jobs` (threads; -1 for one per core) and `progress`. If the function, or what it calls or
        reads, has changed since earlier trials, `fresh=True` starts over and `keep_results=True` counts them.
        """
        return self._execute("tune", budget, function, **running)

    def run(self, function: Function, **running: Any) -> Result:
        """Runs the trials of the design that are not yet done."""
        return self._execute("run", None, function, **running)

    def confirm(self, function: Function, seeds: int = 10, **running: Any) -> Result:
        """Runs the winner, and the baseline, on seeds that had no part in choosing it."""
        return self._execute("confirm", seeds, function, **running)

    def _execute(
        self,
        work: Literal["tune", "run", "confirm"],
        count: int | None,
        function: Function,
        *,
        n_jobs: int = 1,
        progress: bool = True,
        fresh: bool = False,
        keep_results: bool = False,
    ) -> Result:
        if not callable(function):
            raise TypeError(f"a trial is a function of a configuration and a seed, not {type(function).__name__}")
        if (count is not None and count < 0) or n_jobs == 0:
            raise ValueError("a budget or a count of seeds cannot be negative, and n_jobs cannot be 0")
        workers = n_jobs if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)
        restore = self._levels.restore
        watching = self._watch and self._watch.over(self._tuner, function, self._levels.objects(), fresh, keep_results)
        with watching or nullcontext():
            findings = self._tuner.execute(
                work, count, lambda config, seed: function(restore(config), seed), workers, progress
            )
        return Result(findings, self._levels)

    def ask(self) -> Trial | None:
        """The search's next trial; None once it is done, or must first be told of those that it has handed out."""
        asked = self._tuner.ask()
        return None if asked is None else self._trial(*asked)

    def pending(self) -> list[Trial]:
        """The trials that were handed out and have no result yet, as after a restart."""
        return [self._trial(*asked) for asked in self._tuner.pending()]

    def _trial(self, id: int, config: dict[str, Any], seed: int) -> Trial:
        return Trial(id, self._levels.restore(config), seed)

    def tell(self, trial: Trial | int, result: Score | BaseException) -> None:
        """Records a trial's result: a number, a dict of numbers, or the exception that it raised."""
        self._tuner.tell(trial.id if isinstance(trial, Trial) else trial, result)

    def design(self) -> Rows:
        """The design's trials, in run order."""
        restore = self._levels.restore_values
        return CodedRows([(name, restore(name, values), codes) for name, values, codes in self._tuner.design()])

    def result(self) -> Result:
        """What the results so far say."""
        return Result(self._tuner.findings(), self._levels)

    def close(self) -> None:
        """Lets another study, or the `doe` command, write to the same path."""
        self._tuner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _study_file(path: Path) -> Path:
    return path if path.suffix == ".toml" else path.with_name(path.name.removesuffix(".doe") + ".toml")


def _open(file: Path, text: str) -> _native.Tuner:
    if file.exists() and not file.read_text(encoding="utf-8", errors="replace").startswith(_HEADING):
        raise ValueError(f"{file} was not written by robust_doe, and would be lost; give another path")
    file.parent.mkdir(parents=True, exist_ok=True)
    # When a notebook's cell runs again, the study that it made before is still alive, and holds the lock.
    if earlier := _STORED.get(file):
        earlier.close()
    return _native.Tuner.create(file, _HEADING + text)


def _for_one_call(factors: Mapping[str, Any], options: dict[str, Any]) -> Study:
    study = Study(factors, **options)
    if options.get("path") is None:
        study._watch = None  # No other function will meet its results.
    return study


def _split(options: dict[str, Any]) -> dict[str, Any]:
    """Takes out of `options` those that say how trials run."""
    return {key: options.pop(key) for key in ("n_jobs", "progress", "fresh", "keep_results") if key in options}


def tune(function: Function, factors: Mapping[str, Any], budget: int | None = None, **options: Any) -> Result:
    """Finds the configuration for which `function(config, seed)` is good and repeatable, in `budget` calls.

    The function returns a number or a dict of numbers, and an exception is a failed trial.
    `options` are those of `Study` and of `Study.tune`.
    """
    running = _split(options)
    with _for_one_call(factors, options | {"budget": budget}) as study:
        return study.tune(function, **running)


def run(function: Function, factors: Mapping[str, Any], **options: Any) -> Result:
    """Calls `function(config, seed)` for every trial of a fixed design. `options` are those of `tune`."""
    running = _split(options)
    with _for_one_call(factors, _with_design_budget(options)) as study:
        return study.run(function, **running)


def design(factors: Mapping[str, Any], kind: str | None = None, **options: Any) -> Rows:
    """A design's trials in run order, with a column per factor and outer factor. `options` are those of `Study`."""
    with Study(factors, kind=kind, **_with_design_budget(options)) as study:
        return study.design()


def _with_design_budget(options: dict[str, Any]) -> dict[str, Any]:
    """[search] has a `budget` too, but here it is the design's."""
    budget = {"budget": options.pop("budget")} if "budget" in options else {}
    return options | {"design": options.get("design", {}) | budget}
