"""The documents of the files that concern Argo Workflows, as they are written."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from preflight.discover.workflow_signs import KINDS
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node
from preflight.documents.parse import parse_text
from preflight.documents.stream import readable_documents, split_documents, unwrapped
from preflight.model.files import SourceFile
from preflight.workflows.neighbours import Neighbours

_KIND = re.compile(r"""^kind:[ \t]*["']?(\w+)""", re.MULTILINE)
_API = re.compile(r"""^apiVersion:[ \t]*["']?argoproj\.io/""", re.MULTILINE)
ARGO_TAG_START = re.compile(
    r"=|(?:workflow|inputs|outputs|steps|tasks|pod|node|lastRetry|cronworkflow|resourcesDuration)\."
    r"|(?:item|retries|status|exitCode)\b"
)
_HELM_ACTION = re.compile(r'\{\{(?:- | *(?:\.Values\.|\.Release\.|include "|`))')
_TAG_OPENING = re.compile(r"\{\{[ \t]*")


@dataclass
class Written:
    documents: list[Node] = field(default_factory=list)
    unreadable: list[DecodeError] = field(default_factory=list)
    """Why documents of a Workflow kind do not parse."""
    templates: list[str] = field(default_factory=list)
    """The files with a Workflow kind that Helm or another tool has yet to fill in."""


def read_written(files: Iterable[SourceFile], neighbours: Neighbours) -> Written:
    written = Written()
    for file in files:
        if _is_in_chart_templates(file, neighbours) and "{{" in file.text:
            written.templates += [file.path] if _holds_workflow(file.text) else []
            continue
        for found in _documents(file):
            if isinstance(found, Node):
                written.documents += unwrapped(found)
            elif _is_for_another_tool(found.location.text) or _HELM_ACTION.search(file.text):
                written.templates.append(file.path)
            else:
                written.unreadable.append(found)
    return written


def _documents(file: SourceFile) -> Iterator[Node | DecodeError]:
    if file.text.lstrip().startswith("{") and (documents := readable_documents(file)):
        yield from documents
        return
    try:
        for start, text in split_documents(file, file.text):
            # Upstream's install manifests hold megabytes of these.
            if "CustomResourceDefinition" in _KIND.findall(text):
                continue
            try:
                root = parse_text(file, text, start).root
                yield from [root] if isinstance(root, Mapping) else []
            except DecodeError as error:
                yield from [error] if _holds_workflow(text) else []
    except DecodeError as error:
        yield from [error] if _holds_workflow(file.text) else []


def _holds_workflow(text: str) -> bool:
    return bool(KINDS.intersection(_KIND.findall(text)) and _API.search(text))


def _is_for_another_tool(line: str) -> bool:
    """Whether a line that is not YAML has a placeholder that is not Argo's."""
    is_foreign = any(not ARGO_TAG_START.match(line, opening.end()) for opening in _TAG_OPENING.finditer(line))
    return is_foreign or line.lstrip().startswith(("{%", "%{", "${", "{#", "<%"))


def _is_in_chart_templates(file: SourceFile, neighbours: Neighbours) -> bool:
    folders = file.path.split("/")[:-1]
    charts = ("/".join(folders[:index]) for index, name in enumerate(folders) if name == "templates")
    has_chart = any(neighbours.read(posixpath.join(chart, "Chart.yaml")) for chart in charts)
    # The folder of a file that is named alone is out of sight.
    return has_chart or (neighbours.tree is None and "templates" in folders and bool(_HELM_ACTION.search(file.text)))
