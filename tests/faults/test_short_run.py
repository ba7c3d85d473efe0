import pytest

from tests.faults import harness
from tests.faults.faults import FAULTS


@pytest.mark.timeout(400)
def test_one_fault_of_each_kind_loses_nothing(tmp_path):
    happened = harness.run(tmp_path, faults=len(FAULTS), seed=1)
    assert set(FAULTS) - set(happened) <= {"fill the disk"}
