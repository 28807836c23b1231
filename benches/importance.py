"""How right the importances are after a search, beside those that Optuna gives after as many trials of TPE.

Five factors add known amounts to the result, drawn anew for each repeat, and six do nothing. The error is the part of
all shares that goes to the wrong factor.
"""

import argparse
import random
import statistics
from collections.abc import Mapping
from typing import Any

import optuna
import robust_doe
from common import header, row

REALS = ["x0", "x1", "x2", "x3", "idle_x0", "idle_x1"]
LEVELS: dict[str, list[Any]] = {
    "kind": ["a", "b", "c"],
    "idle_kind": ["a", "b", "c"],
    "idle_other": ["a", "b", "c", "d"],
    "idle_switch": [True, False],
    "idle_size": [16, 32, 64],
}


class Problem:
    def __init__(self, repeat: int) -> None:
        draws = random.Random(repeat)
        self.valleys = {f"x{at}": (draws.uniform(0.1, 0.9), 0.5**at * draws.uniform(1, 3)) for at in range(4)}
        self.kinds = {kind: draws.uniform(0, 0.3) for kind in LEVELS["kind"]}

    def part(self, name: str, value: Any) -> float:
        if name == "kind":
            return self.kinds[value]
        floor, steepness = self.valleys[name]
        return float(steepness * (value - floor) ** 2)

    def result(self, config: Mapping[str, Any], seed: int) -> float:
        noise = random.Random(seed).gauss(0, 0.02) + random.Random(f"{seed} {config}").gauss(0, 0.02)
        return sum(self.part(name, config[name]) for name in [*self.valleys, "kind"]) + noise

    def shares(self) -> dict[str, float]:
        values = {name: [(step + 0.5) / 200 for step in range(200)] for name in self.valleys} | {"kind": LEVELS["kind"]}
        variances = {name: statistics.pvariance([self.part(name, at) for at in own]) for name, own in values.items()}
        return {name: variance / sum(variances.values()) for name, variance in variances.items()}


def estimates(problem: Problem, budget: int, repeat: int) -> dict[str, Mapping[str, float]]:
    factors = {name: (0.0, 1.0) for name in REALS} | LEVELS
    ours = robust_doe.tune(problem.result, factors, budget=budget, confirm=0, seed=repeat, progress=False)

    def score(trial: optuna.Trial) -> float:
        reals = {name: trial.suggest_float(name, 0, 1) for name in REALS}
        return problem.result(reals | {name: trial.suggest_categorical(name, own) for name, own in LEVELS.items()}, 0)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=repeat))
    study.optimize(score, n_trials=budget)
    fanova = optuna.importance.FanovaImportanceEvaluator(seed=0)
    return {
        "doe": ours.importance["mean"],
        "Optuna's default": optuna.importance.get_param_importances(study),
        "Optuna's fANOVA": optuna.importance.get_param_importances(study, evaluator=fanova),
    }


def judged(shares: Mapping[str, float], truth: Mapping[str, float]) -> tuple[float, float, float]:
    idle = [share for name, share in shares.items() if name not in truth]
    error = sum(abs(share - truth.get(name, 0)) for name, share in shares.items()) / 2
    return error, sum(idle), float(max(idle) > 0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=30)
    repeats = range(parser.parse_args().repeats)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    header("Trials", "Importances", "Error", "Share of idle factors", "Studies with an idle factor above 20%")
    for budget in (60, 120):
        studies = [(estimates(Problem(repeat), budget, repeat), Problem(repeat).shares()) for repeat in repeats]
        for name in studies[0][0]:
            figures = zip(*(judged(found[name], truth) for found, truth in studies), strict=True)
            row(budget, name, *(f"{statistics.fmean(column):.0%}" for column in figures))


if __name__ == "__main__":
    main()
