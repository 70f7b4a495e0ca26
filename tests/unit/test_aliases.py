import pkgutil

import pytest

from slo_operator.aliases.retired import SITUATIONS, walk
from slo_operator.aliases.table import ALIASES
from slo_operator.api.status import Phase, Reason
from slo_operator.core.phases import Trigger


@pytest.mark.parametrize("old", ALIASES)
def test_an_old_name_gives_the_new_thing_with_a_warning(old):
    new = ALIASES[old]
    if ":" not in old:
        module = pkgutil.resolve_name(f"slo_operator.{new}")
        name = next(name for name, thing in vars(module).items() if getattr(thing, "__module__", "") == module.__name__)
        old, new = f"{old}:{name}", f"{new}:{name}"
    with pytest.warns(DeprecationWarning, match="is now slo_operator."):
        found = pkgutil.resolve_name(f"slo_operator.{old}")
    assert pkgutil.resolve_name(f"slo_operator.{new}") in (found, getattr(found, "__wrapped__", None))


@pytest.mark.parametrize("name", ["evaluation.accountant:Other", "evaluation.backfill:Other", "evaluation.other:Other"])
def test_a_name_that_never_was_is_still_an_error(name):
    with pytest.raises((AttributeError, ImportError)):
        pkgutil.resolve_name(f"slo_operator.{name}")


@pytest.mark.parametrize(
    ("reason", "triggers", "phase"),
    [
        (Reason.TARGET_MISSED, (Trigger.EVALUATE, Trigger.MISS), Phase.VIOLATED),
        (Reason.NO_DATA, (Trigger.EVALUATE, Trigger.WAIT), Phase.PENDING),
        (Reason.INVALID_SPEC, (Trigger.RESET, Trigger.FAIL), Phase.ERROR),
    ],
)
def test_the_retired_table_of_situations_still_leads_to_its_phases(reason, triggers, phase):
    assert (SITUATIONS[reason].triggers, walk(Phase.ERROR, *triggers)[-1]) == (triggers, phase)
