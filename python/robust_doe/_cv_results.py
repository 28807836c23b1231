"""The `cv_results_` of a search."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.model_selection._search import _yield_masked_array_for_each_param

# What scikit-learn reports of one fit: its times, its scores or a dict of them, and its `fit_error`.
Fit = dict[str, Any]


@dataclass
class Candidate:
    """A configuration, and its fits by seed."""

    params: dict[str, Any]
    fits: dict[int, Fit] = field(default_factory=dict)


def scores(fit: Fit, rows: str = "test") -> dict[str, float]:
    """A fit's scores by name; none if it failed."""
    if fit["fit_error"] is not None:
        return {}
    found = fit[f"{rows}_scores"]
    return found if isinstance(found, dict) else {"score": found}


def tabulate(ranked: list[Candidate], seeds: list[int], metric: str, error_score: float) -> dict[str, Any]:
    """A row per candidate, in the same order. A split that one never met is NaN in its row."""
    params = [candidate.params for candidate in ranked]
    table: dict[str, Any] = dict(_yield_masked_array_for_each_param(params))
    table |= {"params": params, "n_splits": np.array([len(candidate.fits) for candidate in ranked])}

    def summarise(column: str, rows: list[dict[int, float]]) -> None:
        table[f"mean_{column}"] = np.array([np.mean(list(row.values())) for row in rows])
        table[f"std_{column}"] = np.array([np.std(list(row.values())) for row in rows])

    def score(fit: Fit, rows: str, name: str) -> float:
        found = scores(fit, rows).get(name, np.nan)
        return error_score if np.isnan(found) else found

    for column in ("fit_time", "score_time"):
        summarise(column, [{seed: fit[column] for seed, fit in candidate.fits.items()} for candidate in ranked])
    sample = next(fit for candidate in ranked for fit in candidate.fits.values() if scores(fit))
    for name in scores(sample):
        for rows in ("test", "train") if "train_scores" in sample else ("test",):
            by_seed = [{seed: score(fit, rows, name) for seed, fit in one.fits.items()} for one in ranked]
            for number, seed in enumerate(seeds):
                table[f"split{number}_{rows}_{name}"] = np.array([row.get(seed, np.nan) for row in by_seed])
            summarise(f"{rows}_{name}", by_seed)
        means = np.nan_to_num(table[f"mean_test_{name}"], nan=-np.inf)
        ranks = np.arange(1, len(ranked) + 1) if name == metric else rankdata(-means, method="min")
        table[f"rank_test_{name}"] = ranks.astype(np.int32)
    return table
