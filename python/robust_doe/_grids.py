"""scikit-learn's parameter grids, as the factors of one study."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from robust_doe._factors import factor_of

# Which of several grids a configuration comes from. No parameter can have this name.
_GRID = "grid number"
# These names mean something else to a study, or to its table of trials.
_RESERVED = ("seed", "subsample_size", "confirms")
# A longer list is thinned evenly, and a sampler that is no SciPy distribution is drawn from so often.
_MOST_LEVELS = 1000


class Grids:
    def __init__(self, param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]], seed: int) -> None:
        grids = [param_grid] if isinstance(param_grid, Mapping) else list(param_grid)
        if not grids or not all(isinstance(grid, Mapping) for grid in grids):
            raise TypeError(f"the parameters need a dict or a list of dicts, not {param_grid!r}")
        uses = Counter(name.lower() for grid in grids for name in grid)
        has_choice = len(grids) > 1 or not uses
        self.factors: dict[str, Any] = (
            {_GRID: {"levels": range(1, len(grids) + 1), "nominal": True}} if has_choice else {}
        )
        # How many configurations there are; with a distribution, infinitely many.
        self.size = sum(math.prod(len(one) if _is_list(one) else math.inf for one in grid.values()) for grid in grids)
        self._parameters: dict[str, str] = {}
        draws = np.random.RandomState(seed)
        for number, grid in enumerate(grids, 1):
            when = {"when": f"`{_GRID}` == {number}"} if has_choice else {}
            for parameter, values in grid.items():
                is_taken = uses[parameter.lower()] > 1 or parameter.lower() in _RESERVED
                name = f"{parameter} ({len(self.factors) + 1})" if is_taken else parameter
                self.factors[name] = _factor(parameter, values, draws) | when
                self._parameters[name] = parameter

    def params(self, config: Mapping[str, Any]) -> dict[str, Any]:
        return {self._parameters[name]: value for name, value in config.items() if name != _GRID}


def _is_list(values: object) -> bool:
    return isinstance(values, Sequence | np.ndarray) and not isinstance(values, str)


def _factor(parameter: str, values: Any, draws: Any) -> dict[str, object]:
    if hasattr(values, "ppf"):
        return factor_of(values)
    if hasattr(values, "rvs"):
        values = [values.rvs(random_state=draws) for _ in range(_MOST_LEVELS)]
    if not _is_list(values):
        raise TypeError(f"parameter {parameter!r} needs a list or a distribution, not {values!r}")
    picks = np.linspace(0, len(values) - 1, min(len(values), _MOST_LEVELS)).round()
    return {"levels": [values[int(at)] for at in picks]}
