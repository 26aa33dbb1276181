"""Renders a Kustomize source."""

from __future__ import annotations

import posixpath
import re
from pathlib import Path

from preflight.argocd.controller.cluster_apis import cluster_apis
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.globs.dialects import path_match
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server import kustomize_command
from preflight.argocd.repo_server.helm_command import Capabilities, capabilities
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover.roots import argocd_objects
from preflight.documents.nodes import Entry, Mapping, Node, Sequence, node_from
from preflight.files.paths import joined
from preflight.model.errors import GapReason, Unchecked
from preflight.render.helm.schemas import Schemas
from preflight.render.job import Job, Plan
from preflight.render.kustomize.build_options import build_options
from preflight.render.kustomize.bundle import Bundle, Place
from preflight.render.kustomize.charts import add_charts, uses_helm, with_confined_charts
from preflight.render.kustomize.errors import cleaned, kustomize_failure
from preflight.render.kustomize.origins import KustomizeOutput
from preflight.render.tools import write_files
from preflight.system import cache
from preflight.system.processes import Finished

# What a generator that is not run would have made may be what these lack.
_MAY_LACK_AN_OBJECT = (
    Cause.PATCH_WITHOUT_OBJECT,
    Cause.MERGE_WITHOUT_OBJECT,
    Cause.REPLICAS_WITHOUT_OBJECT,
    Cause.REPLACEMENT_WITHOUT_OBJECT,
    Cause.KUSTOMIZE_FAILS,
)


def plan_kustomize(job: Job) -> Plan:
    spec, environment = job.source.spec, job.environment
    options = spec.get("kustomize") or node_from({}, spec)
    job.require_known(options.plain())
    bundle = Bundle(job)
    folder = bundle.locate(Place(job.tree, ""), job.source.folder, field(spec, "path"))
    try:
        bundle.enter(folder, field(spec, "path"), extra=_additions(job, options))
    except Failed:
        if not bundle.unchecked:
            raise
    if bundle.unchecked:
        raise bundle.unchecked
    edits = list(kustomize_command.edits(options, job.variables, environment.release))
    job.require_known(edits)
    job.source.generators_not_run = tuple(bundle.not_run)
    job.source.generator_inputs = frozenset(bundle.not_run_inputs)
    with_charts = [
        *((place, node) for place, node in bundle.kustomizations if uses_helm(node)),
        *bundle.chart_generators,
    ]
    build = build_options(job, needs_helm=bool(with_charts))
    if with_charts and not build.is_stated:
        raise Unchecked(
            f"{with_charts[0][1].file.path} uses helmCharts, which fails unless Argo CD has --enable-helm; "
            'if it has, set kustomize-options = ["--enable-helm"] in .preflight.toml',
            GapReason.BUILD_OPTIONS,
        )
    runs_helm = bool(with_charts) and build.enables_helm
    arguments = ["build", ".", *(word for word in build.passed if runs_helm or not word.startswith("--enable-helm"))]
    if runs_helm:
        for place, node in with_charts:
            add_charts(bundle, place, node)
        given = Capabilities(environment.kube_version, cluster_apis(environment.kube_version, environment.api_versions))
        cluster = capabilities(job.application, spec, "kustomize", given, environment.release)
        arguments += [f"--helm-kube-version={cluster.kube_version}"] if cluster.kube_version else []
        arguments += [f"--helm-api-versions={version}" for version in cluster.api_versions]
    bundle.refuse_unread()
    commands = [*edits, arguments]
    return Plan(
        bundle.read.values(),
        lambda: _objects(bundle, folder, commands, runs_helm),
        # The schemas of charts may be fetched, which is known only once they are copied.
        None if runs_helm else lambda: _made_from(bundle, commands),
    )


def _made_from(bundle: Bundle, commands: list[list[str]]) -> list[str | bytes]:
    job, layout = bundle.job, repr((commands, bundle.links, sorted(bundle.folders)))
    files = (f"{path} {file.digest}" for path, file in bundle.read.items())
    # Rules also look at the files in the folder that nothing lists.
    around = (f"{path} {job.tree.glance(path, cache.key)}" for path in job.tree.walk(job.source.folder))
    return [job.tools.kustomize(job.environment.release).version, layout, *files, *around]


def _additions(job: Job, options: Node) -> Node | None:
    release = job.environment.release
    added = {
        "patches": options.items_at("patches") if release.has(Feature.KUSTOMIZE_PATCHES) else [],
        "components": _components(job, options) if release.has(Feature.KUSTOMIZE_COMPONENTS) else [],
    }
    path = joined(job.source.folder, "kustomization.yaml")
    error = f"failed to load kustomization.yaml: open {path}: no such file or directory"
    if added["patches"] and not any(job.tree.is_file(joined(job.source.folder, one)) for one in KUSTOMIZATION_NAMES):
        is_named = release.has(Feature.PATCHES_FIND_ANY_KUSTOMIZATION)
        error = "kustomization file not found in the path" if is_named else error
        raise Failed(Cause.KUSTOMIZATION_MISSING, error, job.source.spec.key_at("kustomize") or options)
    if added["patches"] and not release.has(Feature.PATCHES_FIND_ANY_KUSTOMIZATION) and not job.tree.is_file(path):
        raise Failed(Cause.PATCHES_NEED_KUSTOMIZATION, error, added["patches"][0])
    at = options.file, options.start, options.end
    entries = {name: Entry(options, Sequence(*at, items)) for name, items in added.items() if items}
    return Mapping(*at, entries) if entries else None


def _components(job: Job, options: Node) -> list[Node]:
    """As `kustomize edit add component` takes them: a glob is expanded."""
    components = []
    for entry in options.items_at("components"):
        path = joined(job.source.folder, entry.string_at())
        job.depends_on(job.tree, re.split(r"/?[^/]*[*?\[]", path)[0])
        if options.is_true("ignoreMissingComponents") and not job.tree.is_folder(path):
            continue
        is_glob = re.search(r"[*?\[]", path) and "://" not in entry.string_at()
        folders = sorted({posixpath.dirname(file) for file in job.tree.files}) if is_glob else []
        matches = [posixpath.relpath(f"/{one}", f"/{job.source.folder}") for one in folders if path_match(path, one)]
        components += [node_from(match, entry) for match in matches] or [entry]
    return components


def _objects(bundle: Bundle, folder: Place, commands: list[list[str]], runs_helm: bool) -> list[Mapping]:
    job = bundle.job
    kustomize, helm = (
        job.tools.kustomize(job.environment.release),
        job.tools.helm(job.environment.release) if runs_helm else None,
    )
    schemas = Schemas(job)
    files = with_confined_charts(bundle, schemas)

    def build() -> Finished:
        with job.tools.scratch() as scratch:
            _lay_out(bundle, files, scratch)
            for command in commands:
                with_helm = [f"--helm-command={helm.path}"] if helm and command is commands[-1] else []
                done = job.tools.run([kustomize.path, *command, *with_helm], scratch / bundle.path_of(folder))
                if done.code:
                    break
        return done._replace(stderr=cleaned(schemas.explained(done.stderr) if done.code else b"", scratch))

    key: list[str | bytes] = [kustomize.version, helm.version if helm else "", bundle.path_of(folder), repr(commands)]
    key += [repr(bundle.links), repr(sorted(bundle.folders)), *schemas.key]
    done = job.tools.remembered([*key, *(part for item in bundle.files.items() for part in item)], build)
    names = (joined(bundle.path_of(folder), name) for name in KUSTOMIZATION_NAMES)
    top = next((bundle.read[name].at(1) for name in names if name in bundle.read), None)
    top = top or field(job.source.written, "path").location()
    if done.code:
        failed = kustomize_failure(done.stderr, bundle, top)
        raise (
            _for_want_of(bundle.not_run[0])
            if bundle.not_run and failed.failure.cause in _MAY_LACK_AN_OBJECT
            else failed
        )
    inputs = [file for path, file in bundle.read.items() if path.endswith((".yaml", ".yml", ".json"))]
    output = KustomizeOutput(done.stdout, top, inputs)
    objects = job.decode(output.file)
    if bundle.not_run and not objects:
        raise _for_want_of(bundle.not_run[0])
    editable = {item: output.as_written(item) for item in argocd_objects(objects)}
    return [editable.get(item, item) for item in objects]


def _for_want_of(generator: Node) -> Unchecked:
    needs = f"the source needs the objects of the Kustomize plugin {generator.string_at('kind')}"
    return Unchecked(f"{generator.location().path}: {needs}, and plugins are never run", GapReason.PLUGIN)


def _lay_out(bundle: Bundle, files: dict[str, bytes], scratch: Path) -> None:
    write_files(scratch, files.items())
    try:
        for folder in bundle.folders:
            (scratch / folder).mkdir(parents=True, exist_ok=True)
        for link, target in bundle.links.items():
            # A chart is copied with its links followed.
            if link not in files:
                (scratch / link).parent.mkdir(parents=True, exist_ok=True)
                (scratch / link).symlink_to(scratch / target)
    except OSError as error:
        raise Unchecked(
            f"cannot write a copy of the source to the cache: {error.strerror}", GapReason.MACHINE
        ) from error
