"""The examples in the manual, for the tests that run them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def example(page, heading):
    """The first block of code under a heading."""
    section = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2]
    return re.search(r"```\w+\n(.*?)```", section, re.DOTALL)[1]
