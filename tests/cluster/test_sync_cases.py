"""A few of the recorded cases, on the real application controller. `python -m tests.cluster verify` takes them all."""

import json

import pytest

from tests.cluster.sync_cases import SYNC_CASES, lasting, observe

pytestmark = pytest.mark.real
# None of them waits for a timeout, so a busy machine cannot change how they end.
CASES = [SYNC_CASES / name for name in ("bad-rename-prunes-first", "unknown-field-dropped", "job-changes-with-force")]


def test_the_real_controller_still_does_what_was_recorded():
    for case, observed in zip(CASES, observe(CASES), strict=True):
        recorded = json.loads((case / "expected.json").read_bytes())
        assert observed.get("before") == recorded.get("before"), case.name
        assert lasting(observed["sync"]) == lasting(recorded["sync"]), case.name
