"""A robust search for scikit-learn."""

import time
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.metrics._scorer import _MultimetricScorer
from sklearn.model_selection._search import BaseSearchCV
from sklearn.model_selection._validation import _fit_and_score, _warn_or_raise_about_fit_failures
from sklearn.utils import check_random_state, indexable
from sklearn.utils._param_validation import Interval
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import _check_method_params

from robust_doe._cv_results import Candidate, Fit, scores, tabulate
from robust_doe._grids import Grids
from robust_doe._result import Result
from robust_doe._splits import Splits
from robust_doe._study import Study

# Parameters, a seed, and what they scored.
Made = tuple[dict[str, Any], int, Fit]
Fitter = Callable[[list[tuple[dict[str, Any], int]]], list[Made]]

# With the ten candidates of `RandomizedSearchCV` on five folds, this leaves ten fits to confirm the winner.
_LEAST_DEFAULT_BUDGET = 60
_DEFAULT_CANDIDATES = 10


class RobustSearchCV(BaseSearchCV):
    """Finds parameters whose score is high and repeatable. It takes the place of `GridSearchCV` or `RandomizedSearchCV`.

    `param_grid`, or `param_distributions`, is a dict or a list of dicts, of lists and SciPy distributions. `budget`
    caps the fits, each on one split; `confirm` of them judge the winner on splits that the search never saw.
    `n_iter` asks for as many fits as `RandomizedSearchCV` would make.

    With `cv` as None or a number k, each seed draws a split that holds out one k-th of the rows: stratified
    for a classifier, and keeping `groups` together. A splitter or a list of splits is used as it is, which
    leaves no fresh split to confirm on. Each `random_state` of the estimator that is None gets the trial's seed.

    After `fit` it has the attributes of `GridSearchCV`, with `cv_results_` ranked by `criterion`, and also
    `confirmation_`, `importance_` and the report's page as `report_`.
    """

    _parameter_constraints = BaseSearchCV._parameter_constraints | {
        "budget": [Interval(Integral, 1, None, closed="left"), None],
        "n_iter": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(
        self,
        estimator: Any,
        param_grid: Any = None,
        *,
        budget: int | None = None,
        scoring: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        confirm: int | None = None,
        criterion: str = "ucl",
        strategy: str = "robust",
        refit: Any = True,
        verbose: int = 0,
        pre_dispatch: Any = "2*n_jobs",
        error_score: Any = np.nan,
        return_train_score: bool = False,
        param_distributions: Any = None,
        n_iter: int | None = None,
    ) -> None:
        super().__init__(
            estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.param_grid = param_grid
        self.budget = budget
        self.random_state = random_state
        self.confirm = confirm
        self.criterion = criterion
        self.strategy = strategy
        self.param_distributions = param_distributions
        self.n_iter = n_iter

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Searches, confirms and refits. `params` go to the estimator, scorer and splits as in `GridSearchCV`."""
        self._validate_params()
        if (self.param_grid is None) == (self.param_distributions is None):
            raise TypeError("give either param_grid or param_distributions")
        scorers, _ = self._get_scorers()
        X, y = indexable(X, y)
        routed = self._get_routed_params_for_fit(_check_method_params(X, params=params))
        splits = Splits(self.cv, self.estimator, X, y, routed.splitter.split)
        seed = int(check_random_state(0 if self.random_state is None else self.random_state).randint(2**31))
        options = {
            "scorer": scorers,
            "parameters": None,
            "fit_params": routed.estimator.fit,
            "score_params": routed.scorer.score,
            "return_train_score": self.return_train_score,
            "return_times": True,
            "verbose": 0,
            # A number in place of NaN would hide the failure from the search.
            "error_score": "raise" if self.error_score == "raise" else np.nan,
        }

        def job(params: dict[str, Any], seed: int) -> Any:
            train, test = splits.of(seed)
            return delayed(_fit_and_score)(self._configured(params, seed), X, y, train=train, test=test, **options)

        def fitter(wanted: list[tuple[dict[str, Any], int]]) -> list[Made]:
            return [(*pair, fit) for pair, fit in zip(wanted, parallel(job(*pair) for pair in wanted), strict=True)]

        with Parallel(n_jobs=self.n_jobs, pre_dispatch=self.pre_dispatch) as parallel:
            ranked, result = self._search(fitter, splits, seed)
        self.scorer_ = scorers._scorers if isinstance(scorers, _MultimetricScorer) else scorers
        self._conclude(ranked, result, splits)
        if self.refit:
            began = time.perf_counter()
            self.best_estimator_ = self._configured(self.best_params_, None if self.random_state is None else seed)
            self.best_estimator_.fit(*((X,) if y is None else (X, y)), **routed.estimator.fit)
            self.refit_time_ = time.perf_counter() - began
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        return self

    def _configured(self, params: dict[str, Any], seed: int | None) -> Any:
        estimator = clone(self.estimator).set_params(**clone(params, safe=False))
        unseeded = [
            key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))

    def _budget(self, splits: Splits) -> int:
        if self.budget is not None:
            return self.budget
        if self.n_iter is not None:
            return self.n_iter * splits.count
        return max(_LEAST_DEFAULT_BUDGET, _DEFAULT_CANDIDATES * splits.count)

    def _metric(self, fit: Fit) -> str:
        """The name of the score that steers the search. A function as `scoring` shows its names only once called."""
        names = scores(fit)
        if names and isinstance(fit["test_scores"], dict):
            self._check_refit_for_multimetric(names)
        return self.refit if isinstance(self.refit, str) and self.refit in names else next(iter(names), "score")

    def _search(self, fitter: Fitter, splits: Splits, seed: int) -> tuple[list[Candidate], Result]:
        """The candidates, best first, and the analysis that ranks them."""
        grids = Grids(self.param_distributions if self.param_grid is None else self.param_grid, seed)
        budget = self._budget(splits)
        # Fits are kept back so that the winner can meet all of a fixed set of splits.
        is_partial = splits.fixed and grids.size * splits.count > budget
        reserve = min(splits.count - 1, budget // 2) if is_partial else 0
        study = Study(
            grids.factors,
            seeds=range(splits.count) if splits.fixed else None,
            confirm=0 if splits.fixed else self.confirm,
            budget=budget - reserve,
            strategy=self.strategy,
            criterion=self.criterion,
            metric=self.refit if isinstance(self.refit, str) else "score",
            direction="maximize",
            seed=seed,
        )
        if self.verbose:
            print(f"Fitting candidates on one split at a time, totalling at most {budget} fits")
        made: list[Made] = []
        while trials := [trial for _ in range(effective_n_jobs(self.n_jobs)) if (trial := study.ask())]:
            batch = fitter([(grids.params(trial.config), trial.seed) for trial in trials])
            for trial, (params, split, fit) in zip(trials, batch, strict=True):
                score = scores(fit).get(self._metric(fit), np.nan)
                study.tell(trial, RuntimeError(_cause(fit["fit_error"])) if fit["fit_error"] else score)
                if self.verbose > 1:
                    print(f"[{trial.id}/{budget}] {params} seed={split}; score={score:.3f}")
            made += batch

        result = study.result()
        ranked = _ranked(made, result, list(grids.factors))
        winner = ranked[0]
        unmet = [split for split in range(len(splits.fixed)) if split not in winner.fits]
        completing = fitter([(winner.params, split) for split in unmet[: budget - len(made)]])
        winner.fits |= {split: fit for _, split, fit in completing}
        _warn_or_raise_about_fit_failures([fit for _, _, fit in made + completing], self.error_score)
        return ranked, result

    def _conclude(self, ranked: list[Candidate], result: Result, splits: Splits) -> None:
        met = sorted({seed for candidate in ranked for seed in candidate.fits})
        seeds = list(range(splits.count)) if splits.fixed else met
        if result.recommended is None:
            raise ValueError("No fit has a finite score, so there is no winner. error_score='raise' may show why.")
        sample = next(fit for candidate in ranked for fit in candidate.fits.values() if scores(fit))
        metric, searched = self._metric(sample), ranked[0]
        # The winner may have failed on a split that it met last.
        ranked.sort(key=lambda one: any(np.isnan(scores(fit).get(metric, np.nan)) for fit in one.fits.values()))
        self.multimetric_ = isinstance(sample["test_scores"], dict)
        self.n_splits_ = len(seeds)
        self.cv_results_ = tabulate(ranked, seeds, metric, np.nan if self.error_score == "raise" else self.error_score)
        self.best_index_ = self._select_best_index(self.refit, metric, self.cv_results_)
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]
        self.confirmation_ = result.confirmation if ranked[self.best_index_] is searched else None
        self.importance_ = result.importance
        self.report_ = result.to_html()


def _cause(traceback: str) -> str:
    """The exception with which a traceback ends."""
    return next(line for line in reversed(traceback.splitlines()) if line and not line.startswith(" "))


def _ranked(made: list[Made], result: Result, factors: list[str]) -> list[Candidate]:
    """Gathers the fits of the search, which are the result's trials, under its configurations."""
    candidates: dict[str, Candidate] = {}

    def key(row: dict[str, Any]) -> str:
        return repr([row[name] for name in factors])

    for (params, seed, fit), row in zip(made, result.trials, strict=True):
        if not row["confirms"]:
            candidates.setdefault(key(row), Candidate(params)).fits[seed] = fit
    return [candidates[key(row)] for row in result.configurations]
