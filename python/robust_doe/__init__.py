"""Robust tuning: find the configuration that is good and repeatable, and confirm it on fresh seeds.

>>> import random, robust_doe
>>> def error(config, seed):
...     return (config["depth"] - 4) ** 2 + random.Random(seed).random()
>>> robust_doe.tune(error, {"depth": [2, 4, 8]}, budget=30).best
{'depth': 4}
"""

from importlib import import_module

from robust_doe._native import VERSION as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from robust_doe._result import Result
    from robust_doe._rows import Rows
    from robust_doe._search_cv import RobustSearchCV as RobustSearchCV
    from robust_doe._study import Study, Trial, design, run, tune
    from robust_doe._tables import analyze

__all__ = ["Result", "Rows", "Study", "Trial", "__version__", "analyze", "design", "run", "tune"]

# Names load on first use, so that the `doe` command starts quickly and scikit-learn stays optional.
_HOMES = {"Result": "_result", "Rows": "_rows", "RobustSearchCV": "_search_cv", "analyze": "_tables"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in (*__all__, *_HOMES):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, '_study')}"), name)

    def __dir__() -> list[str]:
        return __all__
