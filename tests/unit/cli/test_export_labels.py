import pytest
from click.testing import CliRunner

from slo_operator.cli import main


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("cost-center,costCenter", "cost-center and costCenter would both be exported as label_cost_center"),
        ("team=a", "'team=a' is no label's key"),
    ],
)
def test_keys_that_cannot_be_exported_are_refused(keys, complaint):
    result = CliRunner().invoke(main, ["run", "--export-labels", keys])
    assert (result.exit_code, complaint in result.stderr) == (2, True)
