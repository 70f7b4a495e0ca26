import pkgutil

import pytest

from slo_operator.aliases import ALIASES


@pytest.mark.parametrize(("module", "name"), [(module, name) for module, names in ALIASES.items() for name in names])
def test_an_old_name_gives_the_new_thing_with_a_warning(module, name):
    with pytest.warns(DeprecationWarning, match=f"{name} is now slo_operator."):
        found = pkgutil.resolve_name(f"slo_operator.{module}:{name}")
    assert getattr(found, "__wrapped__", found) is pkgutil.resolve_name(f"slo_operator.{ALIASES[module][name]}")


@pytest.mark.parametrize("name", ["evaluation.accountant:Other", "evaluation.backfill:Other", "evaluation.other:Other"])
def test_a_name_that_never_was_is_still_an_error(name):
    with pytest.raises((AttributeError, ImportError)):
        pkgutil.resolve_name(f"slo_operator.{name}")
