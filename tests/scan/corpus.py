"""Runs `preflight scan` on a corpus that a test has made."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from preflight.cli.main import main


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    def names(self, kind):
        return [row["name"] for row in json.loads(self.out)[kind]]


class Scanner:
    def __init__(self, folder):
        self.corpus = folder / "corpus.toml"
        self.out = folder / "out"

    def cover(self, *sources):
        """Each is a URL, or the keys of a [[source]]."""
        tables = [{"url": source} if isinstance(source, str) else source for source in sources]
        rows = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items()) for table in tables)
        self.corpus.write_text("".join(f"[[source]]\n{row}" for row in rows))
        return self

    def run(self, *flags, out=None):
        return preflight("scan", self.corpus, "--out", out or self.out, "--format=json", *flags)

    def start(self, *flags):
        command = [Path(sys.executable).with_name("preflight"), "scan", self.corpus, "--out", self.out, *flags]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    @property
    def stored(self):
        return (self.out / "results.json").read_bytes()

    @property
    def rows(self):
        return json.loads(self.stored)["charts"]

    @property
    def charts(self):
        return {row["name"]: row for row in self.rows if row["latest"]}

    @property
    def verdicts(self):
        return {name: row["argocd"].get("3.4.3", {}).get("ok") for name, row in self.charts.items()}


def preflight(*words):
    out, err = (io.TextIOWrapper(io.BytesIO()) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(word) for word in words])
    return Finished(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
