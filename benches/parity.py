"""Each built-in learner's validation score against scikit-learn's, at equal settings, on public data sets.

Both sides get the very same training and validation rows: each seed shuffles the table, and doe splits it in that
order. A case passes if the mean scores differ by no more than seed noise, the STD of scikit-learn's over the seeds.
The score is the error rate for classes and R² for quantities.
"""

import argparse
import json
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ROOT, doe, header, row
from sklearn import datasets, ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.metrics import r2_score, zero_one_loss
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits


@dataclass
class Case:
    """A learner with `settings` that both sides take, and `own` ones that the peers stand for."""

    learner: str
    classifier: Callable[..., Any] | None
    regressor: Callable[..., Any] | None
    settings: dict[str, object] = field(default_factory=dict)
    own: dict[str, object] = field(default_factory=dict)


def scaled_network(**settings: object) -> Any:
    """doe's network scales its targets."""
    return TransformedTargetRegressor(neural_network.MLPRegressor(**settings), transformer=StandardScaler())


TREES = tree.DecisionTreeClassifier, tree.DecisionTreeRegressor
FORESTS = ensemble.RandomForestClassifier, ensemble.RandomForestRegressor
BOOSTERS = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
NEIGHBOURS = neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor
SPARSE_LOGISTIC = partial(linear_model.LogisticRegression, solver="saga", max_iter=1000)
CASES = [
    Case("linear", None, linear_model.LinearRegression),
    Case("linear", linear_model.RidgeClassifier, linear_model.Ridge, {"alpha": 3.0}),
    Case("linear", None, linear_model.Lasso, {"alpha": 0.5}, {"penalty": "lasso"}),
    Case("glm", None, linear_model.TweedieRegressor),
    Case("glm", None, linear_model.PoissonRegressor, own={"family": "poisson"}),
    Case("glm", None, linear_model.GammaRegressor, own={"family": "gamma"}),
    Case("glm", partial(linear_model.LogisticRegression, C=np.inf), None),
    Case("logistic", linear_model.LogisticRegression, None),
    Case("logistic", SPARSE_LOGISTIC, None, {"C": 0.3, "l1_ratio": 1.0}),
    Case("bayes", naive_bayes.GaussianNB, None),
    Case("svm", svm.SVC, svm.SVR),
    Case("svm", svm.SVC, svm.SVR, {"kernel": "linear", "C": 0.5}),
    Case("svm", svm.SVC, svm.SVR, {"kernel": "poly", "C": 10.0, "coef0": 1.0}),
    Case("knn", *NEIGHBOURS),
    Case("knn", *NEIGHBOURS, {"n_neighbors": 11, "weights": "distance", "p": 1}),
    Case("tree", *TREES),
    Case("tree", TREES[0], None, {"criterion": "entropy", "min_samples_leaf": 5, "class_weight": "balanced"}),
    Case("forest", *FORESTS, {"n_estimators": 40}),
    Case("boosting", *BOOSTERS, {"n_estimators": 15, "learning_rate": 0.3}),
    Case("mlp", neural_network.MLPClassifier, scaled_network, {"max_iter": 40, "learning_rate_init": 0.005}),
]


def tables() -> Iterator[tuple[str, pd.DataFrame, bool]]:
    """Each data set with its target in `y`, and whether that is a quantity."""
    yield "credit", pd.read_csv(ROOT / "datasets/credit.csv").rename(columns={"class": "y"}), False
    yield "cpu", pd.read_csv(ROOT / "datasets/cpu.csv").rename(columns={"performance": "y"}), True
    for name in ("breast_cancer", "wine", "iris", "digits", "diabetes"):
        table = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
        yield name, table, name == "diabetes"


def applies(case: Case, table: pd.DataFrame, regression: bool) -> bool:
    """scikit-learn's naive Bayes takes no mix of numbers and text, and its saga solver is slow on many classes."""
    has_text = table.drop(columns="y").select_dtypes(exclude="number").shape[1] > 0
    if (case.learner == "bayes" and has_text) or ("l1_ratio" in case.settings and table["y"].nunique() > 3):
        return False
    return (case.regressor if regression else case.classifier) is not None


def doe_score(case: Case, data: Path, regression: bool, seed: int) -> float:
    study = data.with_name("study.toml")
    factors = {"learner": case.learner} | case.settings | case.own
    lines = ["[factors]", *(f"{name} = {json.dumps(value)}" for name, value in factors.items())]
    lines += ["[outer]", f"seed = [{seed}]", "[trial]", f'data = "{data.name}"', 'target = "y"']
    lines += ['time = "order"', "split = 0.7"]
    lines += ["[goal]", f'metric = "{"r2" if regression else "error"}"']
    study.write_text("\n".join(lines))
    shutil.rmtree(study.with_suffix(".doe"), ignore_errors=True)
    return float(json.loads(doe("run", study, "--json").stdout)["configurations"][0]["mean"])


def scores(cases: list[Case], table: pd.DataFrame, regression: bool, seed: int) -> list[tuple[float, float]]:
    """doe's and scikit-learn's score for each case, on one split."""
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    # A multiple of ten rows leaves no doubt where 70% ends.
    table = table.sample(len(table) // 10 * 10, random_state=seed)
    cut = len(table) * 7 // 10
    features, target = table.drop(columns="y"), table["y"].to_numpy()
    text = OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_exclude="number")
    features = features.loc[:, features.nunique() > 1]
    matrix = make_column_transformer(text, remainder=StandardScaler()).fit(features[:cut]).transform(features)
    pairs = []
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        table.assign(order=range(len(table))).to_csv(data, index=False)
        for case in cases:
            peer = case.regressor if regression else case.classifier
            assert peer is not None
            np.random.seed(seed)
            predicted = peer(**case.settings).fit(matrix[:cut], target[:cut]).predict(matrix[cut:])
            score = (r2_score if regression else zero_one_loss)(target[cut:], predicted)
            pairs.append((doe_score(case, data, regression, seed), score))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", help="only these")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    header("data", "learner", "settings", "doe", "scikit-learn", "seed noise", "difference / noise")
    gaps: dict[str, list[tuple[str, float]]] = {}
    with ProcessPoolExecutor(2) as pool:
        for name, table, regression in tables():
            cases = [case for case in CASES if case.learner in (arguments.learners or [case.learner])]
            cases = [case for case in cases if applies(case, table, regression)]
            by_seed = np.array(list(pool.map(partial(scores, cases, table, regression), range(arguments.seeds))))
            for at, case in enumerate(cases):
                ours, theirs = by_seed[:, at].T
                noise = theirs.std(ddof=1)
                gap = round(float((ours.mean() - theirs.mean()) / max(noise, 1e-9)), 2)
                gaps.setdefault(case.learner, []).append((name, abs(gap)))
                settings = " ".join(f"{key}={value}" for key, value in (case.own | case.settings).items())
                row(name, case.learner, settings or "defaults", ours.mean(), theirs.mean(), noise, gap)
    header("learner", "data sets", "cases", "largest difference / noise")
    for learner, own in gaps.items():
        row(learner, len({name for name, _ in own}), len(own), max(gap for _, gap in own))
    sys.exit(0 if all(gap <= 1 for own in gaps.values() for _, gap in own) else "a difference exceeds seed noise")


if __name__ == "__main__":
    main()
