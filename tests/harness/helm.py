"""What real Helm reads in a values file."""

from __future__ import annotations

import base64
import codecs
import json
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tests.harness.tools import program

_CHART = b"apiVersion: v2\nname: probe\nversion: 1.0.0\n"
_PRINT_VALUES = b"# values {{ toJson .Values | b64enc }}\n"
_PRINT_EACH = b"{{ range .Values.files }}# values {{ b64dec . | fromYaml | toJson | b64enc }}\n{{ end }}"
# `helm lint` prints no output of templates, so the values leave as the name of a template that does not exist.
_RAISE_VALUES = b'{{ include (print "# values " (toJson .Values | b64enc)) . }}'
_PRINTED = re.compile(r"# values ([\w+/=]{4,})")
_LINT_ERROR = re.compile(r"cannot load values\.yaml: (.*?)\n+(?:\[ERROR\]|\Z)", re.DOTALL)


class HelmReading(NamedTuple):
    values: dict[str, Any] | None = None
    error: str | None = None
    """Helm's text, from after the name of the file."""

    @property
    def ok(self) -> bool:
        return self.error is None


class Helm:
    def __init__(self, version: str | None = None) -> None:
        self.path = program("helm", version)
        with tempfile.TemporaryDirectory() as folder:
            self.version = self.run(["version", "--template={{ .Version }}"], Path(folder)).stdout.lstrip("v")
        self.major = int(self.version.partition(".")[0])

    def run(self, arguments: Sequence[str], folder: Path) -> subprocess.CompletedProcess[str]:
        """Helm with no configuration, plugins or cluster."""
        with tempfile.TemporaryDirectory() as home:
            done = subprocess.run([self.path, *arguments], cwd=folder, env={"HOME": home}, capture_output=True)
        # Text mode would turn the carriage returns that an error quotes into line feeds.
        output, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(done.args, done.returncode, output, errors)

    def read(self, content: bytes, *, chart_default: bool = False) -> HelmReading:
        """One file, given with `-f` or as the chart's own values.yaml."""
        name, options = ("chart/values.yaml", []) if chart_default else ("given.yaml", ["-f", "given.yaml"])
        done = self._run_on(_chart("chart", _PRINT_VALUES) | {name: content}, ["template", "chart", *options])
        if done.returncode:
            return HelmReading(error=done.stderr.partition(".yaml: ")[2].removesuffix("\n") or done.stderr)
        return HelmReading(_printed(done.stdout)[0])

    def read_many(self, contents: Sequence[bytes]) -> list[HelmReading]:
        """As `read` gives them, from one run of Helm, except that Helm 4 leaves out the keys whose value is null."""
        if not contents:
            return []
        readings = self._through_from_yaml(contents) if self.major == 3 else self._through_lint(contents)
        assert len(readings) == len(contents)
        return readings

    def _through_from_yaml(self, contents: Sequence[bytes]) -> list[HelmReading]:
        """In Helm 3, the template function `fromYaml` and `-f` make the same call."""
        listed = json.dumps({"files": [base64.b64encode(content).decode() for content in contents]})
        files = _chart("chart", _PRINT_EACH) | {"files.json": listed.encode()}
        done = self._run_on(files, ["template", "chart", "-f", "files.json"])
        done.check_returncode()
        return [
            HelmReading(error=values["Error"]) if "Error" in (values or {}) else HelmReading(values or {})
            for values in _printed(done.stdout)
        ]

    def _through_lint(self, contents: Sequence[bytes]) -> list[HelmReading]:
        """In Helm 4, a chart's values.yaml and `-f` go through the same call, once the loader has taken off a BOM."""
        names = [str(number) for number in range(len(contents))]
        files: dict[str, bytes] = {}
        for name, content in zip(names, contents, strict=True):
            files |= _chart(name, _RAISE_VALUES) | {f"{name}/values.yaml": codecs.BOM_UTF8 + content}
        reports = re.split(r"(?m)^==> Linting \d+\n", self._run_on(files, ["lint", *names]).stdout)[1:]
        return [
            HelmReading(error=failed[1]) if (failed := _LINT_ERROR.search(report)) else HelmReading(_printed(report)[0])
            for report in reports
        ]

    def _run_on(self, files: Mapping[str, bytes], arguments: Sequence[str]) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), files)
            return self.run(arguments, Path(folder))


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _chart(folder: str, template: bytes) -> dict[str, bytes]:
    return {f"{folder}/Chart.yaml": _CHART, f"{folder}/templates/probe.yaml": template}


def _printed(output: str) -> list[Any]:
    return [json.loads(base64.b64decode(encoded)) for encoded in _PRINTED.findall(output)]
