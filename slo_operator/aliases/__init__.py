"""Keeps the Python names of earlier releases working, each with a DeprecationWarning."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from slo_operator.aliases.table import ALIASES, OLD_ARGUMENTS

_PACKAGE = "slo_operator."
_MODULES = {_PACKAGE + old.partition(":")[0] for old in ALIASES}


def _find(module: str, name: str) -> Any:
    short = module.removeprefix(_PACKAGE)
    home, _, new_name = (ALIASES.get(f"{short}:{name}") or f"{ALIASES.get(short, '')}:{name}").partition(":")
    if not home or name.startswith("__") or not hasattr(found_in := importlib.import_module(_PACKAGE + home), new_name):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    warnings.warn(f"{module}.{name} is now {_PACKAGE}{home}.{new_name}", DeprecationWarning, stacklevel=2)
    found, renamed = getattr(found_in, new_name), OLD_ARGUMENTS.get(f"{short}:{name}")
    return _with_old_arguments(found, renamed) if renamed else found


def _with_old_arguments(function: Callable[..., Any], renamed: Mapping[str, str]) -> Callable[..., Any]:
    current = {old: new for new, old in renamed.items()}

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **{current.get(name, name): value for name, value in named.items()})

    signature = inspect.signature(function)
    parameters = [one.replace(name=renamed.get(name, name)) for name, one in signature.parameters.items()]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return call


class _FormerModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = functools.partial(_find, module.__name__)


class _ModuleWithFormerNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _FormerModule().exec_module(module)


class _Finder(MetaPathFinder):
    """A `__getattr__` in the modules' own files would hide every wrong import of them from a type checker."""

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if fullname not in _MODULES:
            return None
        if (spec := PathFinder.find_spec(fullname, path)) is None:
            return ModuleSpec(fullname, _FormerModule())
        if spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _ModuleWithFormerNames(fullname, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
