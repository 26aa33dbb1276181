"""The JSON report of each case, so that no message, line or fingerprint changes unnoticed. Fields may be added.

After a change that is meant: PREFLIGHT_RECORD=1 scripts/test tests/golden
"""

import json
import os
from pathlib import Path

import pytest

from tests.harness.cases import all_cases
from tests.rules.checking import case_parameters, run

REPORTS = Path(__file__).with_name("reports")


def with_the_fields_of(recorded, value):
    if isinstance(recorded, dict) and isinstance(value, dict):
        return {name: with_the_fields_of(part, value.get(name, "MISSING")) for name, part in recorded.items()}
    if isinstance(recorded, list) and isinstance(value, list) and len(recorded) == len(value):
        return list(map(with_the_fields_of, recorded, value))
    return value


@pytest.mark.parametrize("case", case_parameters(one for one in all_cases() if (REPORTS / f"{one}.json").exists()))
def test_the_report_is_as_recorded(case, tmp_path):
    file = REPORTS / f"{case}.json"
    report = with_the_fields_of(
        json.loads(file.read_text()), run(case.copy_to(tmp_path), release=case.expected["release"])
    )
    if os.environ.get("PREFLIGHT_RECORD"):
        file.write_text(json.dumps(report, indent=1) + "\n")
    assert report == json.loads(file.read_text())
