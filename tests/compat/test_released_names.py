"""Code that imports from 4bebf84 still runs."""

import importlib
import inspect

import pytest

from tests.compat.released import released

RELEASED = released("python-names")

# A name that has moved may be served through an alias.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def parameter_names(function):
    try:
        signature = inspect.signature(function)
    except ValueError:
        # A class that inherits a built-in constructor, such as an exception, has none.
        return []
    return [name for name in signature.parameters if name[0] != "_"]


@pytest.mark.parametrize("module_name", RELEASED)
def test_a_module_keeps_its_names_and_new_parameters_come_last(module_name):
    module, old = importlib.import_module(module_name), RELEASED[module_name]
    assert {name: parameter_names(getattr(module, name))[: len(old[name])] for name in old} == old
