from unittest.mock import Mock

from slo_operator.controller.state import CompiledSpec
from slo_operator.kube.slos import StoredSLO
from tests.support.stored import stored_slo


def test_a_spec_that_crashes_the_compiler_is_invalid_and_keeps_its_deletion_policy(caplog):
    broken = Mock(find=Mock(side_effect=RecursionError))
    compiled = CompiledSpec.of(StoredSLO.of(stored_slo("web", deletionPolicy="Retain")), broken, 30)
    assert (compiled.result.reason, compiled.spec.deletion_policy) == ("InvalidSpec", "Retain")
    assert "RecursionError" in caplog.text
