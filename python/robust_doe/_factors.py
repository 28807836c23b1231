"""Search spaces as Python spells them, turned into the factors of a study."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

# A distribution is cut, if at all, where this much of it lies beyond.
_TAIL = 0.001


class Levels:
    """Gives names to the levels that a study file cannot hold, such as None, a tuple or an estimator."""

    def __init__(self) -> None:
        self._objects: dict[str, dict[str, object]] = {}

    def factors(self, given: Mapping[str, Any]) -> dict[str, object]:
        return {name: self._factor(name, form) for name, form in given.items()}

    def _factor(self, name: str, form: Any) -> object:
        if isinstance(form, Mapping):
            levels = {"levels": self._listed(name, form["levels"])} if "levels" in form else {}
            return {**form, **levels}
        if hasattr(form, "ppf"):
            return factor_of(form)
        if isinstance(form, tuple) and all(_is_number(bound) for bound in form[:2]):
            match form:
                case (low, high):
                    return {"min": low, "max": high}
                case (low, high, str(scale)):
                    return {"min": low, "max": high, "scale": scale}
        if isinstance(form, Iterable) and not isinstance(form, str):
            return self._listed(name, form)
        return self.label(name, form)

    def _listed(self, name: str, levels: Iterable[object]) -> list[object]:
        ordered = sorted(levels, key=repr) if isinstance(levels, set | frozenset) else list(levels)
        texts = {level for level in ordered if isinstance(level, str)}
        labels = [self.label(name, level, texts) for level in ordered]
        labels = list({(type(label), label): label for label in labels}.values())
        # To scikit-learn, `max_features` of 1 and of 1.0 differ, while to a study they are one level.
        wholes = {label for label in labels if type(label) is int}
        return [
            self._name(name, label, texts) if type(label) is float and label in wholes else label for label in labels
        ]

    def label(self, name: str, level: Any, taken: Iterable[str] = ()) -> object:
        """The level itself if a study can hold it, or else its name."""
        plain = level.item() if getattr(level, "shape", None) == () else level
        # A subclass, such as an enum, would come back as its plain value.
        if type(plain) in (str, int, bool) or (type(plain) is float and math.isfinite(plain)):
            return plain
        return self._name(name, level, taken)

    def _name(self, name: str, level: object, taken: Iterable[str]) -> str:
        objects = self._objects.setdefault(name, {})
        for known, held in objects.items():
            if held is level or (isinstance(level, tuple | float) and repr(held) == repr(level)):
                return known
        # An address would differ when the study resumes.
        label = re.sub(r" at 0x[0-9a-f]+", "", " ".join(str(getattr(level, "__name__", repr(level))).split()))
        while label in objects or label in taken:
            label += "'"
        objects[label] = level
        return label

    def restore(self, config: dict[str, Any]) -> dict[str, Any]:
        """Puts the objects back in place of their names."""
        for name, objects in self._objects.items():
            if name in config:
                config[name] = objects.get(config[name], config[name])
        return config

    def restore_values(self, name: str, values: list[Any]) -> list[Any]:
        objects = self._objects.get(name)
        return [objects.get(value, value) for value in values] if objects else values

    def objects(self) -> dict[str, object]:
        """The levels that have a name here, each under the words for it."""
        named = self._objects.items()
        return {f"the level `{label}` of `{name}`": level for name, held in named for label, level in held.items()}


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def factor_of(distribution: Any) -> dict[str, object]:
    """The values of a SciPy distribution: those it lists, or its range on the scale that best centres its median."""
    family = getattr(distribution, "dist", distribution)
    low, high = distribution.support()
    if hasattr(family, "xk"):
        return {"levels": (family.xk[family.pk > 0] + (low - family.xk.min())).tolist()}
    is_whole = hasattr(distribution, "pmf")
    kind = int if is_whole else float
    # Real draws never hit a bound, and many parameters refuse exactly 0 or 1. A distribution
    # from 0 to infinity is cut at both ends, which also leaves the log scale open to it.
    keeps_low = math.isfinite(low) and (is_whole or (math.isfinite(high) and low != 0))
    keeps_high = math.isfinite(high) and (is_whole or high != 1)
    low = kind(low if keeps_low else distribution.ppf(_TAIL))
    high = kind(high if keeps_high else distribution.ppf(1 - _TAIL))
    if is_whole and high - low <= 1:
        return {"levels": sorted({low, high})}
    is_log = low > 0 and distribution.median() + is_whole / 2 < (math.sqrt(low * high) + (low + high) / 2) / 2
    return {"min": low, "max": high, "scale": "log" if is_log else "linear"}
