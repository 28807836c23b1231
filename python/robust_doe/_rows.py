"""Tables that need no library, and convert to data frames."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload


class Rows(Sequence[dict[str, Any]]):
    """A table. A position gives a row as a dict, and a name gives a column as a list."""

    def __init__(self, columns: dict[str, list[Any]]) -> None:
        self._columns = columns

    @property
    def columns(self) -> dict[str, list[Any]]:
        return self._columns

    @classmethod
    def _of(cls, rows: Sequence[Mapping[str, Any]]) -> "Rows":
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in zip(*self.columns.values(), strict=True))

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Rows": ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> object:
        if isinstance(key, str):
            return self.columns[key]
        part = {name: column[key] for name, column in self.columns.items()}
        return Rows(part) if isinstance(key, slice) else part

    def __repr__(self) -> str:
        return f"<{len(self)} rows of {', '.join(self.columns)}>"

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.columns)

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self.columns, strict=False)


class CodedRows(Rows):
    """Holds each column as its values and a code per row. A cell becomes an object only once it is asked for."""

    def __init__(self, coded: Sequence[tuple[str, list[Any], bytes]]) -> None:
        super().__init__({})
        self._coded = coded

    @property
    def columns(self) -> dict[str, list[Any]]:
        if not self._columns:
            self._columns = {name: [values[code] for code in _codes(codes)] for name, values, codes in self._coded}
        return self._columns

    def __len__(self) -> int:
        return super().__len__() if self._columns else len(_codes(self._coded[0][2]))

    def to_pandas(self) -> Any:
        import pandas

        if self._columns:  # The caller may have added to them.
            return super().to_pandas()
        taken = {name: pandas.Series(values).array.take(_codes(codes)) for name, values, codes in self._coded}
        return pandas.DataFrame(taken, copy=False)


def _codes(codes: bytes) -> memoryview:
    return memoryview(codes).cast("I")
