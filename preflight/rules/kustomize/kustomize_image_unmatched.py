"""An entry of `images` that names no image, which Kustomize passes over."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from preflight.analysis.kustomize.source import KustomizeSource, kustomize_sources
from preflight.analysis.kustomize.steps import Step, built_with, entries_of
from preflight.analysis.kustomize.wording import rewritten
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.kustomize_references import text_of
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.snapshot.resources import Resource

_PROBE = "preflight-probe"
_MOST_TRIALS = 8
_IMAGE_FIELD = re.compile(r'"image": ?"([^"\\]+)"')


class _Image(NamedTuple):
    name: str
    result: str
    """How the images that it changes begin."""


def check(subject: Subject) -> Iterator[Finding]:
    for kustomize in kustomize_sources(subject):
        steps = [step for group in entries_of(kustomize, "images") for step in group]
        printed = _images(kustomize.source.resources) if steps else []
        suspects = (step for step in steps if not _seems_to_match(kustomize, step, printed))
        for step in islice(suspects, _MOST_TRIALS):
            trial = built_with(kustomize, {step: _probe(step)})
            if not trial.failure and not trial.gap and not any(_PROBE in item.json for item in trial.resources):
                yield _finding(kustomize, step, _images(trial.resources))


def _read(step: Step) -> _Image:
    if step.is_option:
        old, _, new = step.node.string_at().rpartition("=")
        return _Image(old or _bare(new), new.partition("$")[0])
    name, new, tag, digest = (text_of(step.node, field) for field in ("name", "newName", "newTag", "digest"))
    return _Image(name, (new or name) + (f":{tag}" if tag else "") + (f"@{digest}" if digest else ""))


def _bare(image: str) -> str:
    return re.sub(r":[^/]*$", "", image.partition("@")[0])


def _images(resources: Iterable[Resource]) -> list[str]:
    return [*dict.fromkeys(image for item in resources for image in _IMAGE_FIELD.findall(item.json))]


def _seems_to_match(kustomize: KustomizeSource, step: Step, printed: list[str]) -> bool:
    """Spares the usual entry a trial: its result is in the output, or an overlay goes on from it."""
    image = _read(step)
    if not image.name or image.result in printed or (image.result[-1:] != "" and _is_open(image, printed)):
        return True
    above = (one for one in kustomize.own if one.folder != step.owner.folder and one.reaches(step.owner))
    later = {text_of(entry, "name") for one in above for entry in one.node.items_at("images")}
    return _bare(image.result) in later and any(step.owner.manifests_with(f"image: {image.name}"))


def _is_open(image: _Image, printed: list[str]) -> bool:
    """For an entry that leaves the tag as it is, or has a variable in it."""
    is_partial = image.result == _bare(image.result) or image.result.endswith(":")
    return is_partial and _bare(image.result) in map(_bare, printed)


def _probe(step: Step) -> Any:
    name = _read(step).name
    return f"{name}={_PROBE}" if step.is_option else {"name": name, "newName": _PROBE}


def _finding(kustomize: KustomizeSource, step: Step, held: list[str]) -> Finding:
    name, node = _read(step).name, step.node.get("name") or step.node
    is_shared = kustomize.is_shared(step.node)
    finding = Finding(
        Severity.NOTE if is_shared else Severity.WARNING,
        node.location(),
        f"No container has the image {name} at this point of the build, so this entry changes nothing",
        fix="name an image as the manifests have it, or remove the entry",
        subject=name,
    )
    renames = (entry for entry in step.owner.node.items_at("images") if text_of(entry, "newName") == name)
    if step.is_option and (rename := next(renames, None)):
        meant = f"{text_of(rename, 'name')}={node.string_at().rpartition('=')[2]}"
        return finding._replace(
            severity=Severity.WARNING,
            related=(rename.location("the image gets that name only here"),),
            fix=f"key it by the name in the manifests:  {meant}",
            edits=() if is_shared else rewritten(node, meant),
        )
    if name in map(_bare, held):
        fix = "Kustomize changes only the images of containers; patch this field, or name it under configurations"
        return finding._replace(fix=fix)
    names = [*dict.fromkeys(map(_bare, held))]
    endings = (other for other in names if other.rpartition("/")[2] == _bare(name).rpartition("/")[2])
    near = next(endings, None) or closest(name, names, 0.9)
    return finding._replace(fix=f"did you mean {near}? If not, remove the entry") if near else finding
