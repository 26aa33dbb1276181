"""The whole JSON report of each case, so that no message, line or fingerprint changes unnoticed.

After a change that is meant: PREFLIGHT_RECORD=1 scripts/test tests/golden
"""

import json
import os
from pathlib import Path

import pytest

from tests.harness.cases import all_cases
from tests.rules.repositories import run

REPORTS = Path(__file__).with_name("reports")
pytestmark = pytest.mark.real


@pytest.mark.parametrize("case", [case for case in all_cases() if (REPORTS / f"{case}.json").exists()], ids=str)
def test_the_report_is_as_recorded(case, tmp_path):
    report, recorded = run(case.copy_to(tmp_path), release=case.expected["release"]), REPORTS / f"{case}.json"
    if os.environ.get("PREFLIGHT_RECORD"):
        recorded.write_text(json.dumps(report, indent=1) + "\n")
    assert report == json.loads(recorded.read_text())
