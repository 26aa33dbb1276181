"""From a plan to a result. What was made from the same inputs before is neither made nor decoded again."""

from __future__ import annotations

import dataclasses
import json
import sys
from collections.abc import Mapping
from functools import cached_property, partial
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server.tracking import flatten, tracking_errors
from preflight.argocd.scopes import object_key
from preflight.discover.values_files import fails_as_values_do
from preflight.model.errors import Gap, GapReason, PreflightError, Unchecked
from preflight.model.keys import ObjectKey
from preflight.render.absent import Absent
from preflight.render.job import Draft, Inputs
from preflight.render.planner import Planned, Planner, recorded
from preflight.render.plugin.children import excuse_failure
from preflight.snapshot.applications import RenderedApplication, RenderedSource, Request, SourceType
from preflight.snapshot.resources import Decoded, Output, Resource
from preflight.system import cache
from preflight.system.own_code import own_code_digest

_KIND = "outputs"


class _Made(NamedTuple):
    resources: tuple[Resource, ...] = ()
    odd_files: tuple[str, ...] = ()
    decoded: Decoded | None = None


class Renderer:
    """The `Prober` of one tree. Safe to share between threads."""

    def __init__(self, planner: Planner) -> None:
        self.planner = planner

    @cached_property
    def absent(self) -> Absent:
        return Absent(self.planner.repositories.tree, self.planner.repositories.working_copy)

    def render(
        self,
        request: Request,
        application: Application | None = None,
        edits: Mapping[str, bytes] | None = None,
        *,
        fresh: bool = False,
    ) -> RenderedApplication:
        request = dataclasses.replace(request.as_request(), application=application or request.application)
        return self.finish(self.planner.plan(request, edits, fresh), is_trial=True)

    def finish(self, planned: Planned, *, is_trial: bool = False) -> RenderedApplication:
        request, drafts = planned.request, planned.sources
        digest = None if is_trial else _digest(planned)
        made = _stored(digest) if digest else None
        if is_new := made is None:
            made = [_produce(request, index, draft) for index, draft in enumerate(drafts)]
        assert made is not None
        for draft in drafts:
            self._excuse(draft, planned.inputs)
            excuse_failure(request, draft)
        if any(draft.failure or draft.gap for draft in drafts):
            digest = None
        if digest and is_new:
            _store(digest, made, drafts[0])
        missing = request.application.why_not_rendered
        return RenderedApplication(
            **vars(request),
            admission=planned.admission,
            refusal=planned.refusal,
            not_rendered=Gap(GapReason.PARAMETERS, missing) if missing else None,
            sources=tuple(map(_frozen, drafts, made)),
            inputs=frozenset(planned.inputs.paths),
            depends_on_listing=planned.inputs.has_listing,
            digest=digest,
        )

    def _excuse(self, source: Draft, inputs: Inputs) -> None:
        """What this checkout lacks may be the reason for a failure, or hide one."""
        is_directory = source.is_local and source.type is SourceType.DIRECTORY
        reads_all = source.type in (SourceType.HELM, SourceType.PLUGIN) or source.spec.is_true("directory", "recurse")
        # A plugin's command may have failed for want of any file.
        top = "" if source.failure and source.failure.cause is Cause.PLUGIN_FAILS else source.folder
        folders = {
            "all_below": top if source.is_local and reads_all else None,
            "files_in": source.folder if is_directory else None,
        }
        if gap := self.absent.gap(inputs.paths, **folders):
            source.failure, source.gap = None, gap


def _digest(planned: Planned) -> str | None:
    request = planned.request
    if not planned.sources or request.application.why_not_rendered:
        return None
    parts: list[str | bytes] = [own_code_digest(), request.environment.facts, request.application.json]
    for source in planned.sources:
        if not source.plan or not source.plan.made_from:
            return None
        parts += [f"{source.type} {source.is_local}", *(override.file.digest for override in source.overrides)]
        try:
            parts.append(cache.key(*source.plan.made_from()))
        except PreflightError:
            return None  # Producing the objects will meet it again, and say so.
    return cache.key(*parts)


def _decode(source: Draft) -> Decoded:
    assert source.plan
    objects = flatten(source.plan.produce())
    files, source.directory_files = source.directory_files, []
    return Decoded(tuple(objects), tuple(files))


def _decode_again(source: Draft) -> Decoded:
    try:
        return _decode(source)
    except Failed as failed:
        raise Unchecked(f"a source rendered once, and failed the second time: {failed}", GapReason.MACHINE) from None


def _produce(request: Request, index: int, source: Draft) -> _Made:
    environment, decoded = request.environment, None
    with recorded(source):
        decoded = _decode(source) if source.plan else Decoded()
    decoded = decoded or Decoded((), tuple(source.directory_files))
    if source.plan:
        beside_broken = (item for read in decoded.directory_files for item in read.decoding.objects)
        source.further = list(
            tracking_errors(decoded.objects or beside_broken, environment.release, environment.tracking)
        )
        source.failure = source.failure or next(iter(source.further), None)
    namespace = request.application.node.string_at("spec", "destination", "namespace")
    resources = tuple(
        # Applications of one chart print the same large CRDs.
        Resource(object_key(item, namespace), item.string_at("apiVersion"), sys.intern(_json(item.plain())), index, at)
        for at, item in enumerate(decoded.objects)
    )
    odd = (read.path for read in decoded.directory_files if fails_as_values_do(read.file, read.decoding))
    return _Made(resources, tuple(odd), decoded)


def _frozen(source: Draft, made: _Made) -> RenderedSource:
    # The rules know a failure's node by its identity, so those nodes stay.
    can_drop = source.plan and source.plan.content is not None and not source.failure and not source.gap
    further = (one for one in source.further if source.failure and one != source.failure)
    return RenderedSource(
        source.written,
        source.spec,
        source.type,
        source.tree,
        source.folder,
        source.is_local,
        tuple(source.overrides),
        source.helm,
        source.manifest_paths,
        made.odd_files,
        made.resources,
        Output(made.decoded, partial(_decode_again, source) if can_drop else None),
        (source.failure, *further) if source.failure else (),
        source.gap,
        source.generators_not_run,
        source.generator_inputs,
        source.has_placeholders,
    )


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _store(digest: str, made: list[_Made], blamed: Draft) -> None:
    """A line of names, and then a line for each object."""
    names = [(one.odd_files, [(*resource.key, resource.api_version) for resource in one.resources]) for one in made]
    lines = [_json(names), *(resource.json for one in made for resource in one.resources)]
    with recorded(blamed):
        cache.write_blob(_KIND, digest, "\n".join(lines).encode())


def _stored(digest: str) -> list[_Made] | None:
    if not (data := cache.read_blob(_KIND, digest)):
        return None
    lines, made = iter(data.decode().split("\n")), []
    for index, (odd_files, names) in enumerate(json.loads(next(lines))):
        resources = (
            Resource(ObjectKey(*key), version, sys.intern(next(lines)), index, at)
            for at, (*key, version) in enumerate(names)
        )
        made.append(_Made(tuple(resources), tuple(odd_files)))
    return made
