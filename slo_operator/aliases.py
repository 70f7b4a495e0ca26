"""Python names that a release offered, and where they are now. An old name works, with a DeprecationWarning."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PACKAGE = "slo_operator."

# By old module: each old name, and its place today.
ALIASES: dict[str, dict[str, str]] = {
    "controller.accounting": {"Accounting": "controller.evaluation_step:EvaluationStep"},
    "controller.bookkeeper": {"Bookkeeper": "controller.ledger.sync:LedgerSync"},
    "controller.shelf": {"Shelf": "controller.ledger.page_store:LedgerPageStore"},
    "evaluation.accountant": {
        "Accountant": "evaluation.window:WindowEvaluator",
        "CATCH_UP": "evaluation.window:CATCH_UP",
    },
    "evaluation.backfill": {"Patience": "evaluation.backfill:TimeBudget", "REVIEW": "evaluation.review:RECENT"},
    "evaluation.closing": {
        "THIRTEEN_MONTHS": "evaluation.periods:THIRTEEN_MONTHS",
        "calendar_of": "evaluation.periods:calendar_of",
        "close_periods": "evaluation.periods:close_periods",
        "open_period": "evaluation.periods:open_period",
    },
    "evaluation.meter": {"Meter": "evaluation.counting.reader:BucketReader"},
    "manifests.importers.idle": {
        "is_outage_when_idle": "manifests.importers.evidence:is_outage_when_idle",
        "may_be_empty": "core.promql.fallbacks:may_be_empty",
        "takes_absence_for_no_errors": "manifests.importers.evidence:takes_absence_for_no_errors",
    },
}

# By old function: today's name of each argument that was renamed, and the old one.
OLD_ARGUMENTS: dict[str, dict[str, str]] = {
    "evaluation.closing:close_periods": {"evaluator": "accountant", "reader": "meter", "budget": "patience"},
}


def of_module(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that once had more names."""
    short = module.removeprefix(_PACKAGE)

    def find(name: str) -> Any:
        if (place := ALIASES[short].get(name)) is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, new_name = place.partition(":")
        warnings.warn(f"{module}.{name} is now {_PACKAGE}{home}.{new_name}", DeprecationWarning, stacklevel=2)
        found = getattr(importlib.import_module(_PACKAGE + home), new_name)
        renamed = OLD_ARGUMENTS.get(f"{short}:{name}")
        return _with_old_arguments(found, renamed) if renamed else found

    return find


def _with_old_arguments(function: Callable[..., Any], renamed: Mapping[str, str]) -> Callable[..., Any]:
    current = {old: new for new, old in renamed.items()}

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return function(*arguments, **{current.get(name, name): value for name, value in named.items()})

    signature = inspect.signature(function)
    parameters = [one.replace(name=renamed.get(name, name)) for name, one in signature.parameters.items()]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return call


class FormerModules(MetaPathFinder, Loader):
    """Asked last, so it serves only the modules that have no file any more."""

    def find_spec(self, fullname: str, *_: object) -> ModuleSpec | None:
        is_former = fullname.startswith(_PACKAGE) and fullname.removeprefix(_PACKAGE) in ALIASES
        return ModuleSpec(fullname, self) if is_former else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = of_module(module.__name__)


def install() -> None:
    sys.meta_path.append(FormerModules())
