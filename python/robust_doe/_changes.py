"""Keeps the results of one function apart from those of a changed one."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from robust_doe import _native
from robust_doe._fingerprint import fingerprint


class Watch:
    """What changes while trials run is their own state, such as a counter or a cache, and is not compared again."""

    def __init__(self, folder: Path | None) -> None:
        self._file = folder and folder / "state.json"
        self._state: set[str] = set()
        if self._file and self._file.exists():
            self._state = set(json.loads(self._file.read_bytes()))

    @contextmanager
    def over(
        self, tuner: _native.Tuner, function: object, levels: Mapping[str, object], fresh: bool, keep_results: bool
    ) -> Iterator[None]:
        """Refuses a changed function, and notes the state of the trials that run within."""
        before = fingerprint(function, levels)
        state = set() if fresh else self._state
        tuner.measuring({part: digest for part, digest in before.items() if part not in state}, fresh, keep_results)
        try:
            yield
        finally:
            changed = before.items() ^ fingerprint(function, levels).items()
            self._remember(state | {part for part, _ in changed})

    def _remember(self, state: set[str]) -> None:
        if self._file and state != self._state:
            partial = self._file.with_suffix(".partial")
            partial.write_text(json.dumps(sorted(state)), encoding="utf-8")
            partial.replace(self._file)
        self._state = state
