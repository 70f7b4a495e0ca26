"""A Kubernetes operator for service level objectives. docs/python.md describes the names here; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slo_operator.library import InvalidFiles, SLOSet, evaluate, load_slos, render_rules

__all__ = ["InvalidFiles", "SLOSet", "evaluate", "load_slos", "render_rules"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """They are imported on first use, which keeps `--help` fast."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("slo_operator.library"), name)
