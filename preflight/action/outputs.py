"""The report files, the job summary and the step's outputs."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from preflight.action.review import Review
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.findings import Severity
from preflight.report.formats import render
from preflight.system.writing import write_atomically

_FILES = {
    "sarif": "preflight.sarif",
    "json": "preflight.json",
    "junit": "preflight.xml",
    "markdown": "preflight.md",
    "diff-html": "diff.html",
    "diff-json": "diff.json",
}


def publish(review: Review, sarif_file: str) -> None:
    result, difference = review.result, review.difference
    reports = {name: render(result, name) for name in ("sarif", "json", "junit")} | {"markdown": review.markdown()}
    _append("GITHUB_STEP_SUMMARY", reports["markdown"])
    for severity in Severity:
        set_output(f"{severity}s", result.total(severity))
    set_output("fixed", len(result.fixed))
    set_output("unchecked", result.unchecked)
    if difference:
        from preflight.report.diff import html, json

        reports |= {"diff-html": html.render(difference), "diff-json": json.render(difference)}
        for name, count in difference.counts._asdict().items():
            set_output(name.replace("_", "-") if name.startswith("objects") else f"applications-{name}", count)

    folder = Path(tempfile.mkdtemp(prefix="preflight-", dir=os.environ.get("RUNNER_TEMP")))
    for name in reports:
        path = Path(sarif_file) if name == "sarif" and sarif_file else folder / _FILES[name]
        if not path.is_absolute() and ".." not in path.parts and not Tree(Path.cwd()).resolve(str(path.parent)):
            raise PreflightError(f"{path}: its folder is a link that leads outside the workspace")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # This replaces a link that a pull request has put there, and does not write through it.
            write_atomically(path, reports[name].encode())
        except OSError as error:
            raise PreflightError(f"{path}: cannot write the report: {error.strerror}") from error
        set_output(f"{name}-file", path)


def set_output(name: str, value: object) -> None:
    end = os.urandom(16).hex()
    _append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}\n")


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as stream:
        stream.write(text)
