import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from preflight.model.errors import PreflightError
from preflight.system import cache


def test_a_folder_is_filled_once_however_many_ask():
    fills = []

    def fill(folder):
        fills.append(folder)
        time.sleep(0.1)
        (folder / "a").write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda _: (cache.folder("kind", "name", fill) / "a").read_text(), range(4)))
    assert (texts, len(fills)) == (["whole"] * 4, 1)


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGINT"])
def test_a_run_that_dies_while_filling_leaves_no_entry_and_no_lock(signal):
    script = f"""
import signal
from preflight.system import cache
signal.signal(signal.SIGINT, signal.default_int_handler)
cache.folder("kind", "name", lambda folder: ((folder / "half").touch(), signal.raise_signal(signal.{signal})))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode < 0
    folder = cache.folder("kind", "name", lambda folder: (folder / "whole").touch())
    assert [file.name for file in folder.iterdir()] == ["whole"]


def test_blobs_and_keys():
    assert cache.read_blob("kind", cache.key("ab", "c")) is None
    cache.write_blob("kind", cache.key("ab", "c"), b"data")
    assert cache.read_blob("kind", cache.key("ab", "c")) == b"data"
    assert cache.read_blob("kind", cache.key("a", "bc")) is None


def test_a_cache_that_cannot_be_written_names_the_variable(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", str(tmp_path / "file"))
    with pytest.raises(PreflightError, match="PREFLIGHT_CACHE_DIR"):
        cache.write_blob("kind", "name", b"")
