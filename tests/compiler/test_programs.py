from collections import Counter

import pytest

from .programs import verdicts


@pytest.mark.slow
def test_generated_strategies_give_pythons_result_or_raise_or_are_declined():
    found = sum(map(verdicts, range(2, 12)), Counter())
    assert found["compiled"] >= 4
    assert found["same"] > found["raised"]
