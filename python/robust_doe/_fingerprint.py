"""What a function measures: digests of the user's own code, and of the values that this code reads."""

import datetime
import dis
import functools
import hashlib
import importlib.util
import inspect
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_PLAIN = {str, bytes, bool, int, float, complex, range, type(None), type(...)}
# These say all in their repr.
_LITERAL = (str, bytes, Number, Enum, PurePath, datetime.date, datetime.timedelta, re.Pattern)
_NAMING_ATTRIBUTES = {"IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR"}
# Code that names one of these may read any attribute.
_READING_ALL = {"__dict__", "asdict", "astuple", "getattr", "model_dump", "vars"}
# Moving or importing a script changes these, and nothing that it measures.
_PLACES = {"__file__", "__name__"}
# These keep the digest of a large table quick, and that of a long chain of objects within the stack.
_MOST_CELLS = 1_000_000
_MOST_DEPTH = 30


def fingerprint(function: Any, levels: Mapping[str, object]) -> dict[str, str]:
    """Digests of the function, of each name that it reaches and of each of these `levels`, under the words for them."""
    walk = _Walk(_module_of(function))
    for label, value in {"the function": function, **levels}.items():
        walk.add(label, value)
    return walk.finish()


def _module_of(function: Any) -> str:
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _module_of(function.func)
    return getattr(function, "__module__", None) or "__main__"


def _digest(description: object) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()


def _code(part: object) -> object:
    """Code and its constants, without its place in a file or the order of its sets."""
    if isinstance(part, CodeType):
        return [part.co_code, part.co_names, _code(part.co_consts)]
    if isinstance(part, tuple):
        return [_code(piece) for piece in part]
    return sorted(map(repr, part)) if isinstance(part, frozenset) else part


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _instructions(inner)


def _attributes(value: object) -> dict[str, Any]:
    """Those that an object stores, in its dict or its slots. No property runs."""
    slots = (name for kind in type(value).__mro__ if "__slots__" in vars(kind) for name in _slots(kind))
    return {name: getattr(value, name, None) for name in slots} | dict(getattr(value, "__dict__", {}))


def _slots(kind: type) -> list[str]:
    return [name for name, member in vars(kind).items() if inspect.ismemberdescriptor(member)]


class _Walk:
    """Goes from a function to all that it reaches. Of a library's code, only the name counts."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._digests: dict[str, set[str]] = defaultdict(set)
        self._waiting: list[tuple[str, Any]] = []
        # Holding a value keeps its id from being used again.
        self._seen: dict[int, tuple[object, str]] = {}
        # An attribute counts once some code names it, so that `args.budget` may change while `args.data` may not.
        self._names: set[str] = set()
        self._unread: list[tuple[str, dict[str, Any], bool]] = []
        self._holders: set[int] = set()

    def add(self, label: str, value: object) -> None:
        self._waiting.append((label, value))

    def finish(self) -> dict[str, str]:
        while self._waiting:
            while self._waiting:
                label, value = self._waiting.pop()
                self._digests[label].add(self._named(label, value))
            for label, attributes, is_instance in self._unread:
                reads_all = is_instance and not self._names.isdisjoint(_READING_ALL)
                for name in [name for name in attributes if reads_all or name in self._names]:
                    self.add(f"`{name}` of {label}", attributes.pop(name))
        return {label: " ".join(sorted(digests)) for label, digests in self._digests.items()}

    def _named(self, label: str, value: Any) -> str:
        """Each attribute of a named object is a part of its own, so that a counter hides no setting beside it."""
        if isinstance(value, MethodType):
            self.add(f"`self` of {label}", value.__self__)
            return self._describe(value.__func__)
        if isinstance(value, functools.partial):
            for name, argument in [*enumerate(value.args, 1), *value.keywords.items()]:
                self.add(f"the argument `{name}` of {label}", argument)
            return _digest([self._named(label, value.func), len(value.args), sorted(value.keywords)])
        if self._is_record(value):
            self._hold(label, value, is_instance=True)
            return self._describe(type(value))
        return _digest(self._describe(value)) if type(value) in _PLAIN else self._describe(value)

    def _hold(self, label: str, holder: object, is_instance: bool = False) -> None:
        if id(holder) not in self._holders:
            self._holders.add(id(holder))
            self._unread.append((label, _attributes(holder) if is_instance else dict(vars(holder)), is_instance))

    def _describe(self, value: Any, depth: int = 0) -> str:
        if type(value) in _PLAIN:
            # Python refuses to write a very long whole number in decimal.
            return hex(value) if type(value) is int else repr(value)
        if id(value) not in self._seen and depth < _MOST_DEPTH:
            # The name of its type stands for it within itself, and for good if it raises when it is read.
            self._seen[id(value)] = (value, _digest(type(value).__qualname__))
            with suppress(Exception):
                self._seen[id(value)] = (value, _digest(self._contents(value, depth + 1)))
        return self._seen.get(id(value), (value, "too deep"))[1]

    def _contents(self, value: Any, depth: int) -> object:
        def each(items: Iterable[object]) -> list[str]:
            return [self._describe(item, depth) for item in items]

        kind = type(value)
        if issubclass(kind, list | tuple):
            return each(value[:: len(value) // _MOST_CELLS + 1]), len(value)
        if issubclass(kind, set | frozenset):
            return sorted(each(value))
        if issubclass(kind, dict):
            return sorted(zip(each(value), each(value.values()), strict=True))
        if issubclass(kind, FunctionType):
            return self._function(value)
        if issubclass(kind, type):
            return self._class(value)
        if issubclass(kind, ModuleType):
            return self._enter(value)
        return repr(value) if issubclass(kind, _LITERAL) else each([kind, *self._pieces(value)])

    def _pieces(self, value: Any) -> list[object]:
        """What an object consists of. Most of a library's, such as a logger or a lock, show nothing."""
        kind = type(value)
        library = (kind.__module__ or "").partition(".")[0]
        if issubclass(kind, functools.partial):
            return [value.func, value.args, value.keywords]
        if issubclass(kind, MethodType):
            return [value.__func__, value.__self__]
        if issubclass(kind, staticmethod | classmethod):
            return [value.__func__]
        if issubclass(kind, property | functools.cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if self._is_record(value):
            return [_attributes(value)]
        if library in ("numpy", "pandas", "polars") and hasattr(kind, "__array__"):
            return _cells(value)
        if library == "scipy" and hasattr(kind, "tocsr"):
            rows = value.tocsr()
            return [rows.shape, rows.data, rows.indices, rows.indptr]
        if hasattr(kind, "__sklearn_clone__"):
            return [value.get_params(deep=False)]
        if library == "sklearn" and hasattr(kind, "get_n_splits"):
            return [vars(value)]
        if inspect.isbuiltin(value) or kind.__name__ == "ufunc":
            return [value.__name__]
        return [inspect.getattr_static(value, "__wrapped__", None)]

    def _function(self, function: FunctionType) -> object:
        namespace, code = function.__globals__, function.__code__
        if not self._is_own(namespace):
            return function.__module__, function.__qualname__, self._describe(vars(function).get("__wrapped__"))
        module = namespace.get("__name__")
        prefix = "" if module == self._module else f"{module}."
        steps = [step for step in _instructions(code) if step.opname != "EXTENDED_ARG"]
        self._names.update(step.argval for step in steps if step.opname in _NAMING_ATTRIBUTES)
        self._names.update(name for name in _READING_ALL if any(step.argval == name for step in steps))
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in namespace and step.argval not in _PLACES:
                self.add(f"`{prefix}{step.argval}`", namespace[step.argval])
            elif step.opname == "IMPORT_NAME":
                dots, members = steps[at - 2].argval, steps[at - 1].argval
                self._import("." * dots + step.argval, members or (), namespace.get("__package__"))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # The variable has no value yet.
                self.add(f"`{name}` of `{prefix}{code.co_qualname}`", cell.cell_contents)
        positional = zip(
            reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False
        )
        for name, default in [*positional, *(function.__kwdefaults__ or {}).items()]:
            self.add(f"the default `{name}` of `{prefix}{code.co_qualname}`", default)
        return _code(code)

    def _class(self, kind: type) -> object:
        if not self._is_own_class(kind):
            return kind.__module__, kind.__qualname__
        # A library may call any method, as PyTorch calls `forward`.
        for name, member in vars(kind).items():
            if isinstance(member, FunctionType | staticmethod | classmethod | property | functools.cached_property):
                self.add(f"`{name}` of `{kind.__qualname__}`", member)
        self._hold(f"`{kind.__qualname__}`", kind)
        return kind.__qualname__, [self._describe(base) for base in kind.__bases__]

    def _enter(self, module: ModuleType) -> object:
        if self._is_own(vars(module)):
            self._hold(f"`{module.__name__}`", module)
        return module.__name__

    def _import(self, name: str, members: Iterable[str], package: str | None) -> None:
        """Follows an import within a function, which may not have run yet."""
        with suppress(Exception):  # If it fails here, the trial that needs it will say why.
            name = importlib.util.resolve_name(name, package)
            top = importlib.util.find_spec(name.partition(".")[0])
            if top and self._is_own({"__name__": top.name, "__spec__": top}):
                self._describe(__import__(name, fromlist=tuple(members)))

    def _is_record(self, value: object) -> bool:
        """Whether it is an object that consists of its attributes."""
        kind = type(value)
        if issubclass(kind, (type, ModuleType, list, tuple, set, frozenset, dict, *_LITERAL)):
            return False
        return self._is_own_class(kind) or kind.__name__ in ("Namespace", "SimpleNamespace")

    def _is_own_class(self, kind: type) -> bool:
        module = sys.modules.get(kind.__module__)
        return self._is_own(vars(module)) if module else kind.__module__ == self._module

    def _is_own(self, namespace: Mapping[str, Any]) -> bool:
        """Whether a module is the function's own package, or lies outside Python's library and installed packages."""
        name, spec = namespace.get("__name__") or "", namespace.get("__spec__")
        if name.partition(".")[0] in (self._module.partition(".")[0], "__main__"):
            return True
        places = [spec.origin] if spec and spec.has_location else spec and spec.submodule_search_locations
        return any(_is_users(place) for place in places or ())


@functools.cache
def _is_users(place: str) -> bool:
    path = PurePath(place)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not is_installed and not path.is_relative_to(sysconfig.get_path("stdlib"))


def _cells(table: Any) -> list[object]:
    """The shape and the cells of an array, a series or a data frame; of a large one, evenly spaced cells."""
    if hasattr(type(table), "columns"):
        columns = (
            table.get_columns() if hasattr(type(table), "get_columns") else [column for _, column in table.items()]
        )
        return [[str(column.name) for column in columns], columns]
    if not hasattr(type(table), "flat"):
        table = table.__array__()
    cells = table.flat[:: table.size // _MOST_CELLS + 1]
    contents = cells.tolist() if cells.dtype.hasobject else hashlib.sha256(cells.tobytes()).digest()
    return [table.shape, str(table.dtype), contents]
