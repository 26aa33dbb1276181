from collections import Counter

import pytest

from tests.differential.changes import disagreements

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]


def test_since_is_the_difference_of_two_full_checks_and_the_cache_changes_nothing(tmp_path):
    tally = Counter()
    assert list(disagreements("slice", 24, tmp_path, tally)) == []
    assert tally["with new findings"] > 4
    assert tally["that leave Applications out"] > 12
