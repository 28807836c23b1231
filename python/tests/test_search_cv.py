import pickle
import re
import warnings

import numpy as np
import pytest
from robust_doe import RobustSearchCV
from scipy import stats
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_val_score, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

X, y = load_wine(return_X_y=True)


@pytest.mark.parametrize(
    ("estimator", "grid"), [(Ridge(), {"alpha": [0.1, 1.0]}), (LogisticRegression(), {"C": [0.1, 1.0]})]
)
def test_passes_the_checks_that_grid_search_passes(estimator, grid):
    def failed(search):
        with warnings.catch_warnings(action="ignore"):
            checks = check_estimator(search, on_fail=None)
        assert len(checks) > 40
        return {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"}

    ours = failed(RobustSearchCV(estimator, grid, budget=6, cv=2, error_score="raise"))
    theirs = failed(GridSearchCV(estimator, grid, cv=2, error_score="raise"))
    assert {name: error for name, error in ours.items() if name not in theirs} == {}


def test_tunes_a_pipeline_over_several_grids():
    pipeline = Pipeline([("scale", "passthrough"), ("model", SVC())])
    grids = [
        {"scale": ["passthrough", StandardScaler()], "model__C": stats.loguniform(0.01, 100)},
        {"model": [DecisionTreeClassifier()], "model__max_depth": [1, None]},
    ]
    search = RobustSearchCV(pipeline, grids, budget=50, random_state=0).fit(X, y)
    assert isinstance(search.best_params_["scale"], StandardScaler)
    assert search.score(X, y) > 0.95 and search.confirmation_["n"] == 10
    results = search.cv_results_
    assert results["params"][search.best_index_] == search.best_params_
    assert results["rank_test_score"][search.best_index_] == 1 and results["n_splits"].sum() == 40
    assert np.array_equal(clone(search).fit(X, y).cv_results_["mean_test_score"], results["mean_test_score"])
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_a_splitter_is_used_as_it_is():
    X, y = load_diabetes(return_X_y=True)
    options = {"cv": TimeSeriesSplit(4), "scoring": "neg_mean_squared_error"}
    search = RobustSearchCV(Ridge(), {"alpha": [0.1, 10.0]}, n_jobs=2, **options).fit(X, y)
    expected = cross_val_score(Ridge(alpha=0.1), X, y, **options)
    assert search.best_params_ == {"alpha": 0.1} and search.confirmation_ is None
    assert [search.cv_results_[f"split{at}_test_score"][0] for at in range(4)] == pytest.approx(expected)
    assert search.best_score_ == pytest.approx(expected.mean())


class GroupMemory(BaseEstimator):
    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y):
        self.seen_ = set(X[:, 0])
        return self

    def score(self, X, y):
        return float(len(self.seen_ & set(X[:, 0])))


def test_groups_never_straddle_a_split():
    groups = np.arange(60) // 3
    search = RobustSearchCV(GroupMemory(), {"unused": [0, 1]}, budget=20).fit(groups[:, None], groups, groups=groups)
    assert search.cv_results_["mean_test_score"].max() == 0


def test_failed_fits_never_win_and_several_metrics_are_kept():
    search = RobustSearchCV(SVC(), {"C": [-1, 1, 100]}, budget=24, scoring=["accuracy", "f1_macro"], refit="f1_macro")
    with pytest.warns(FitFailedWarning):
        search.fit(X, y)
    assert search.cv_results_["params"][-1] == {"C": -1}
    assert np.isnan(search.cv_results_["mean_test_accuracy"][-1])
    with pytest.warns(FitFailedWarning):
        search.set_params(error_score=2).fit(X, y)
    assert search.cv_results_["mean_test_accuracy"][-1] == 2 and search.best_params_["C"] > 0
    with pytest.raises(ValueError, match="fits failed"):
        RobustSearchCV(SVC(), {"C": [-1]}, budget=4).fit(X, y)
    with pytest.raises(ValueError, match="no winner"):
        RobustSearchCV(SVC(), {"C": [1, 2]}, scoring=lambda estimator, X, y: np.nan).fit(X, y)


def by_params(search):
    """The columns of scores, with rows in an order that does not depend on the search."""
    results = search.cv_results_
    order = np.argsort([repr(sorted(params.items())) for params in results["params"]])
    return {name: cells[order] for name, cells in results.items() if re.match("(mean|std|split.+)_(test|train)", name)}


def two_scores(estimator, X, y):
    return {"right": estimator.score(X, y), "rows": len(y)}


WEIGHTS = np.random.default_rng(0).exponential(size=len(y))
GROUPS = np.arange(len(y)) % 7
FOLDS = KFold(3, shuffle=True, random_state=0)
SCALED = StandardScaler().fit_transform(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("options", "params"),
    [
        ({"return_train_score": True}, {"sample_weight": WEIGHTS}),
        ({"scoring": ["accuracy", "f1_macro"], "refit": "f1_macro"}, {"sample_weight": WEIGHTS}),
        ({"scoring": two_scores, "refit": "right"}, {}),
        ({"refit": lambda results: results["params"].index({"C": 0.01})}, {}),
        ({"cv": GroupKFold(3)}, {"groups": GROUPS}),
        ({"cv": list(FOLDS.split(X))[:1]}, {}),
        ({"param_grid": [{"C": [1, 0.01]}, {"kernel": ["poly"], "C": [0.1], "class_weight": [None, {0: 2}]}]}, {}),
        ({"estimator": SVC(kernel="precomputed"), "param_grid": {"C": [1e-4, 1]}}, {"X": SCALED @ SCALED.T}),
    ],
)
def test_a_grid_within_the_budget_gives_what_grid_search_gives(options, params):
    options = {"estimator": SVC(), "param_grid": {"C": [0.01, 1]}, "cv": FOLDS} | options
    params = {"X": SCALED, "y": y} | params
    ours, theirs = RobustSearchCV(**options).fit(**params), GridSearchCV(**options).fit(**params)
    np.testing.assert_equal(by_params(ours), by_params(theirs))
    assert set(ours.cv_results_) == {*theirs.cv_results_, "n_splits"}
    assert ours.cv_results_["param_C"].dtype == theirs.cv_results_["param_C"].dtype
    for name in ("best_params_", "n_splits_", "multimetric_"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert np.array_equal(ours.predict(params["X"]), theirs.predict(params["X"]))


def test_metadata_is_routed_also_from_an_outer_loop():
    with config_context(enable_metadata_routing=True):
        model = SVC().set_fit_request(sample_weight="effort")
        scoring = get_scorer("accuracy").set_score_request(sample_weight=True)
        params = {"effort": WEIGHTS, "sample_weight": WEIGHTS[::-1], "groups": GROUPS}
        searches = [
            kind(model, {"C": [0.01, 1]}, scoring=scoring, cv=GroupKFold(3)) for kind in (RobustSearchCV, GridSearchCV)
        ]
        ours, theirs = (
            cross_validate(one, SCALED, y, cv=FOLDS, params=params, return_estimator=True) for one in searches
        )
    assert np.array_equal(ours["test_score"], theirs["test_score"])
    np.testing.assert_equal(by_params(ours["estimator"][0]), by_params(theirs["estimator"][0]))


class Sizes:
    def rvs(self, random_state):
        return int(random_state.choice([20, 50]))


def test_the_arguments_of_a_randomized_search_set_the_budget_and_the_winner_meets_every_split():
    distributions = {
        "C": stats.uniform(0, 4),
        "cache_size": Sizes(),
        "degree": [2, 2, 3],
        "max_iter": range(500, 10**6),
    }
    search = RobustSearchCV(SVC(), param_distributions=distributions, n_iter=3, cv=KFold(8), error_score="raise")
    splits = search.fit(SCALED, y).cv_results_["n_splits"]
    assert splits[0] == 8 and 16 < splits.sum() <= 24
    assert search.best_score_ == pytest.approx(
        cross_val_score(SVC(**search.best_params_), SCALED, y, cv=KFold(8)).mean()
    )
