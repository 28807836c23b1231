"""The split of the rows that each seed stands for."""

from numbers import Integral
from typing import Any

from sklearn import model_selection
from sklearn.base import is_classifier
from sklearn.utils.multiclass import type_of_target

_DEFAULT_FOLDS = 5


class Splits:
    """A number of folds, or None, draws a split for any seed. Any other `cv` has its own, which are seeds 0, 1, ..."""

    def __init__(self, cv: Any, estimator: Any, X: Any, y: Any, metadata: dict[str, Any]) -> None:
        self._data, self._metadata = (X, y), metadata
        self.fixed: list[Any] = []
        if cv is None or isinstance(cv, Integral):
            self.count = _DEFAULT_FOLDS if cv is None else int(cv)
            has_classes = is_classifier(estimator) and y is not None and type_of_target(y) in ("binary", "multiclass")
            has_groups = metadata.get("groups") is not None
            self._kind = getattr(model_selection, "Stratified" * has_classes + "Group" * has_groups + "KFold")
        else:
            self.fixed = list(model_selection.check_cv(cv).split(X, y, **metadata))
            self.count = len(self.fixed)
            if not self.fixed:
                raise ValueError("No fits were performed. Was the CV iterator empty?")

    def of(self, seed: int) -> Any:
        """The rows to train on, and those to test on."""
        if self.fixed:
            return self.fixed[seed]
        splitter = self._kind(self.count, shuffle=True, random_state=seed)
        # Any of the folds, as the first is not a random one when groups differ in size.
        return list(splitter.split(*self._data, **self._metadata))[seed % self.count]
