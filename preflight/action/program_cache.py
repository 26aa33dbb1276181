"""What of preflight's cache goes into GitHub's: the programs, and nothing that came from a repository.

action.yml runs this module before the check.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from preflight.action.outputs import set_output
from preflight.model.version import __version__
from preflight.programs import downloads, installed
from preflight.programs.needs import TOOLS
from preflight.system import cache

# The seals are the checksums by which the cache knows a damaged entry.
_KINDS = (installed.KIND, downloads.LISTINGS, "seals")


def contents() -> str:
    """The end of the key, which changes when a program is added. Empty if there is none to keep."""
    kept = [f"{tool.name} {version}" for tool in TOOLS for version in installed.kept_versions(tool)]
    return cache.key(*kept) if kept else ""


def prepare() -> None:
    local_action = Path(os.environ["GITHUB_WORKSPACE"]).parent / ".preflight-cache"
    local_action.mkdir(exist_ok=True)
    shutil.copyfile(Path(__file__).with_suffix(".yml"), local_action / "action.yml")
    # Other inputs start from nothing, so that programs which are no longer needed drop out.
    choice = cache.key(__version__, os.environ.get("CHOICE_OF_PROGRAMS", ""))[:12]
    set_output("prefix", f"preflight-programs-{installed.PLATFORM}-{choice}-")
    set_output("path", "\n".join(str(cache.root() / kind) for kind in _KINDS))


if __name__ == "__main__":
    prepare()
