"""Has Helm evaluate an ApplicationSet's Go templates, many in one run."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from preflight.argocd.applicationsets.actions import root_names
from preflight.argocd.applicationsets.functions import functions
from preflight.argocd.applicationsets.parameters import Segments, StringMap, Values
from preflight.argocd.applicationsets.templating import Job, JobFailed
from preflight.argocd.applicationsets.translation import Translation, Untranslatable, translate
from preflight.argocd.releases import Release
from preflight.argocd.repo_server.helm_command import as_yaml
from preflight.documents.nodes import KeyPath
from preflight.model.errors import Unchecked
from preflight.render.tools import Tools, write_files

_JOBS_IN_A_RUN = 20_000  # Helm refuses a file of more than 5 MB, and each job is a line of one.
_FIRST_JOB_LINE = 3
_RESULT = re.compile(rb'^- "(.*)"', re.MULTILINE)
_PLACE = re.compile(r"templates/_t(\d+)\.tpl:(\d+)")
_MESSAGE = re.compile(r'.*(?:executing "[^"\n]*" at <.*?>:|\.tpl:\d+\)?:)\s+(.*?)(?:\n\nUse --debug.*)?', re.DOTALL)


def evaluate(jobs: list[Job], tools: Tools, release: Release, missing_key: str) -> list[str]:
    """The result of each job. Raises `JobFailed` for one that fails, and `Unchecked` if Helm gives no answer."""
    batches = (jobs[start : start + _JOBS_IN_A_RUN] for start in range(0, len(jobs), _JOBS_IN_A_RUN))
    return [result for batch in batches for result in _Batch(batch, missing_key, release).run(tools)]


class _Batch:
    """A chart with a partial for each text, and one template that includes a partial for each job."""

    def __init__(self, jobs: list[Job], missing_key: str, release: Release) -> None:
        self.jobs, self.release = jobs, release
        self.numbers: dict[str, int] = {}
        self.translations: list[Translation] = []
        for job in jobs:
            if job.text not in self.numbers:
                number = self.numbers[job.text] = len(self.numbers)
                try:
                    self.translations.append(translate(job.text, functions(release), missing_key, f"t{number}:"))
                except Untranslatable as error:
                    raise JobFailed(job, str(error), error.offset, parsing=True) from None

    def run(self, tools: Tools) -> list[str]:
        command = [tools.helm(self.release).path, "template", "batch", "./batch", "--set-file", "data=data.json"]
        with tools.scratch() as folder:
            write_files(folder, ((name, text.encode(errors="replace")) for name, text in self._files()))
            done = tools.run(command, folder)
        results = _RESULT.findall(done.stdout)
        if done.code or len(results) != len(self.jobs):
            self._raise(done.stderr.decode(errors="replace").strip())
        return [base64.b64decode(result).decode(errors="replace") for result in results]

    def _files(self) -> Iterator[tuple[str, str]]:
        yield "batch/Chart.yaml", _chart("batch", {})
        yield "batch/templates/_supplied.tpl", Path(__file__).with_suffix(".tpl").read_text(encoding="utf-8")
        for number, translation in enumerate(self.translations):
            yield f"batch/templates/_t{number}.tpl", translation.text
        data: dict[str, tuple[int, Values]] = {}
        lines = []
        for job in self.jobs:
            if job.parameters is None:
                lines.append('- ""')
                continue
            names = root_names(job.text)
            used = {name: value for name, value in job.parameters.values.items() if names is None or name in names}
            index, _ = data.setdefault(repr(used), (len(data), used))
            partial = f"batch/templates/_t{self.numbers[job.text]}.tpl"
            lines.append(f'- "{{{{ include "{partial}" (index $data {index}) | b64enc }}}}"')
        sets = [values for _, values in data.values()]
        yield "data.json", json.dumps(sets)
        # JSON cannot hold Go's `[]string` and `map[string]string`. A subchart's annotations are the only such map.
        setup, subcharts = ["{{ $data := mustFromJson .Values.data }}"], dict[str, str]()
        for path, value in _typed(sets, ()):
            steps = " ".join(json.dumps(step, ensure_ascii=False) for step in path[:-1])
            place = f"(index $data {steps}) {json.dumps(path[-1], ensure_ascii=False)}"
            typed = f"(toStrings (get {place}))"
            if isinstance(value, StringMap):
                if repr(value) not in subcharts:
                    name = subcharts[repr(value)] = f"m{len(subcharts)}"
                    yield f"batch/charts/{name}/Chart.yaml", _chart(name, value)
                typed = f"$.Subcharts.{subcharts[repr(value)]}.Chart.Annotations"
            setup.append(f"{{{{ if set {place} {typed} }}}}{{{{ end }}}}")
        yield "batch/templates/jobs.yaml", "\n".join(["".join(setup), "results:", *lines, ""])

    def _raise(self, error: str) -> NoReturn:
        places, message = _PLACE.findall(error), _MESSAGE.fullmatch(error)
        job_line = re.search(r"templates/jobs\.yaml:(\d+)", error)
        if not places or not message:
            raise Unchecked(
                f"Helm could not evaluate its Go templates: {error.splitlines()[0] if error else 'no output'}"
            )
        if lacking := re.search(r'parse error.*function "(\w+)" not defined', error):
            raise Unchecked(f"its Go templates call {lacking[1]}, which needs a later Helm than the one on PATH")
        # A parse error may name a second place, where a block began; an execution error names the innermost last.
        number, line = map(int, places[-1 if job_line else 0])
        if job_line:
            job = self.jobs[int(job_line[1]) - _FIRST_JOB_LINE]
        else:
            job = next(job for job in self.jobs if self.numbers[job.text] == number)
        raised = re.search(r'no template "raised:([\w+/=]*)"', error)
        text = base64.b64decode(raised[1]).decode(errors="replace") if raised else message[1]
        offset = self.translations[number].original_offset(line)
        raise JobFailed(job, " ".join(text.replace(f'"t{number}:', '"').split()), offset, parsing=not job_line)


def _chart(name: str, annotations: dict[str, str]) -> str:
    return as_yaml({"apiVersion": "v2", "name": name, "version": "0.0.0", "annotations": annotations}).decode()


def _typed(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, StringMap | Segments]]:
    if isinstance(value, StringMap | Segments):
        yield path, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _typed(item, (*path, step))
