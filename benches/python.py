"""The Python module beside its peers, all imported beforehand.

Trials: its own cost beside Optuna's with a like sampler. Designs: a data frame of the factors' own values in random
order, beside pyDOE3; also the bare calls, of which pyDOE3's gives level numbers in standard order. Analysis: the whole
of it, beside a ranking by UCL and two ANOVAs with statsmodels; also beside the frame's own library only ranking.
The arguments `searches`, `designs` and `analyses` choose parts.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import polars as pl
import pyDOE3
import robust_doe
import statsmodels.formula.api as smf
from common import best_time, header, row, run
from optuna.storages.journal import JournalFileBackend
from statsmodels.stats.anova import anova_lm

optuna.logging.set_verbosity(optuna.logging.ERROR)
NAMES = [f"x{index}" for index in range(6)]


def ours(trials: int, strategy: str, stored: bool) -> None:
    def objective(config: dict[str, Any], seed: int) -> float:
        return float(sum(value * value for value in config.values()) + seed % 10 / 100)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study") if stored else None
        seeds = 1 if strategy == "random" else None
        options = {"strategy": strategy, "seeds": seeds, "confirm": 0, "progress": False, "path": path}
        assert robust_doe.tune(objective, dict.fromkeys(NAMES, (-1.0, 1.0)), trials, **options).best


def theirs(trials: int, sampler: Any, stored: bool) -> None:
    def objective(trial: Any) -> float:
        return float(sum(trial.suggest_float(name, -1, 1) ** 2 for name in NAMES))

    with tempfile.TemporaryDirectory() as folder:
        storage = optuna.storages.JournalStorage(JournalFileBackend(f"{folder}/log")) if stored else None
        optuna.create_study(sampler=sampler(), storage=storage).optimize(objective, n_trials=trials)


def compare(case: str, trials: int, strategy: str, sampler: Any, stored: bool = False, repeats: int = 2) -> None:
    own = best_time(lambda: ours(trials, strategy, stored), repeats) / trials * 1e3
    peer = best_time(lambda: theirs(trials, sampler, stored), repeats) / trials * 1e3
    row(case, trials, own, peer, peer / own)


def compare_design(case: str, factors: dict[str, Any], options: dict[str, Any], peer: Callable[[], Any]) -> None:
    def own() -> robust_doe.Rows:
        return robust_doe.design(factors, seeds=1, **options)

    def peer_frame() -> Any:
        matrix = np.random.default_rng(0).permutation(peer())
        columns = {
            name: np.array(form)[column.astype(int)] if isinstance(form, list) else np.interp(column, (0, 1), form)
            for (name, form), column in zip(factors.items(), matrix.T, strict=True)
        }
        return pd.DataFrame(columns)

    framed, theirs_framed, bare, theirs_bare = (
        best_time(work, 5) * 1e3 for work in (lambda: own().to_pandas(), peer_frame, own, peer)
    )
    row(case, len(own()), framed, theirs_framed, theirs_framed / framed, bare, theirs_bare, theirs_bare / bare)


def designs() -> None:
    header("Design", "Rows", "doe ms", "pyDOE3 ms", "Times as fast", "Bare: doe ms", "pyDOE3 ms", "Times as fast")
    for count in (3, 8):
        grid = {name: [level / 2 for level in range(count)] for name in NAMES}
        compare_design("full factorial", grid, {"kind": "full"}, partial(pyDOE3.fullfact, [count] * 6))
    intervals = {f"x{index}": (-1.0, 1.0) for index in range(10)}
    compare_design("Sobol", intervals, {"kind": "sobol", "runs": 65536}, lambda: pyDOE3.sobol_sequence(65536, 10))
    compare_design("Box-Behnken", intervals, {"kind": "bb"}, lambda: (pyDOE3.bbdesign(10) + 1) / 2)


def results(configurations: int, seeds: int) -> Any:
    """Two numbers and a name as factors, on shared seeds, in random order."""
    draw = np.random.default_rng(0)
    shape = {
        "depth": range(configurations // 40),
        "rate": np.linspace(0.1, 1, 10),
        "kind": list("pqrs"),
        "seed": range(seeds),
    }
    table = pd.MultiIndex.from_product(list(shape.values()), names=list(shape)).to_frame(index=False)
    depth = table.depth / table.depth.max()
    table["y"] = (depth - 0.3) ** 2 + table.rate / 5 + (table.kind == "q") / 9 + draw.normal(0, 0.01 + depth / 50)
    return table.sample(frac=1, random_state=0)


def rank(frame: Any) -> Any:
    factors = ["depth", "rate", "kind"]
    if isinstance(frame, pl.DataFrame):
        ranking = frame.group_by(factors).agg(mean=pl.col("y").mean(), std=pl.col("y").std())
        return ranking.sort(pl.col("mean") + 1.28 * pl.col("std")).to_pandas()
    ranking = frame.groupby(factors, sort=False).y.agg(["mean", "std"]).reset_index()
    return ranking.iloc[np.argsort(ranking["mean"] + 1.28 * ranking["std"])]


def compare_analysis(frame: Any) -> None:
    def own() -> dict[str, Any]:
        return robust_doe.analyze(frame, "y", outer="seed").best

    def with_anova() -> None:
        ranking = rank(frame)
        for figure in ("mean", "np.log(std)"):
            anova_lm(smf.ols(f"{figure} ~ (depth + rate + kind) ** 2", ranking).fit(), typ=2)

    ranking = rank(frame)
    assert own() == ranking[["depth", "rate", "kind"]].iloc[0].to_dict()
    whole, peer, ranked = (best_time(work) * 1e3 for work in (own, with_anova, lambda: rank(frame)))
    library = type(frame).__module__.partition(".")[0]
    row(library, len(frame), len(ranking), whole, peer, peer / whole, ranked, ranked / whole)


def analyses() -> None:
    header(
        "Frame", "Rows", "Configurations", "doe ms", "statsmodels ms", "Times as fast", "Ranking ms", "Times as fast"
    )
    for configurations, seeds in [(120, 5), (1000, 1000), (200_000, 5)]:
        table = results(configurations, seeds)
        compare_analysis(table)
        compare_analysis(pl.from_pandas(table))


def searches() -> None:
    header("Search, final analysis included", "Trials", "doe ms a trial", "Optuna ms a trial", "Times as fast")
    for trials in (100, 1000, 10_000):
        compare("random", trials, "random", optuna.samplers.RandomSampler)
    compare("random, journalled", 1000, "random", optuna.samplers.RandomSampler, stored=True)
    compare("default against GPSampler", 100, "robust", optuna.samplers.GPSampler, repeats=1)
    compare("default against TPESampler", 100, "robust", optuna.samplers.TPESampler)

    header("Import", "doe s", "Optuna s", "Times as fast")
    own = best_time(lambda: run([sys.executable, "-c", "from robust_doe import tune"]))
    peer = best_time(lambda: run([sys.executable, "-c", "import optuna"]))
    row("a fresh interpreter", own, peer, peer / own)


if __name__ == "__main__":
    for part in (searches, designs, analyses):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
