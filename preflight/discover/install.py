"""What a repository shows of its own Argo CD: the release, some settings, and the plugins."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from preflight.argocd.plugins import RendersAs
from preflight.argocd.releases import Tracking
from preflight.discover.search import Excluded
from preflight.discover.variants import is_sample
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.documents.stream import readable_documents
from preflight.files.archives import members
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import Location, SourceFile

_YAML = (".yaml", ".yml")
_INSTALLERS = (*_YAML, ".sh", ".tf", ".env", "/envs", "Makefile", "Dockerfile", "justfile")
_WORDS = re.compile(
    rb"argo-?cd|resourceTrackingMethod|instanceLabelKey|buildOptions|ConfigManagementPlugin", re.IGNORECASE
)
_VERSION = r"v?(\d+\.\d+\.\d+)"
_IMAGE = re.compile(rf"\bargoproj/argocd:{_VERSION}")
_MANIFESTS = re.compile(rf"\bargoproj/argo-cd(?:/(?:refs/tags/)?{_VERSION}/manifests|\S{{0,80}}[?&]ref={_VERSION})")
_TERRAFORM = re.compile(r'resource\s+"helm_release"[^{]*\{([^{]*)')
_GIVEN = r"""\\?["']?\s*[:=]\s*(?:[|>]-?\s+)?\\?["']?"""
_TRACKING = re.compile(rf"[rR]esourceTrackingMethod{_GIVEN}([a-z+]+)")
_LABEL_KEY = re.compile(rf"[iI]nstanceLabelKey{_GIVEN}([\w./-]+)")
_LABEL_KEY_OF_CHART = "argocd.argoproj.io/instance"
_OPTIONS = re.compile(rf"kustomize(?:\.b|B)uildOptions{_GIVEN}(--[-\w=./ ]+)")
_RELEASE_OF_CHART = {
    (0, 0, 0): "2.7",
    (5, 43, 0): "2.8",
    (5, 51, 0): "2.9",
    (5, 55, 0): "2.10",
    (6, 8, 0): "2.11",
    (7, 4, 0): "2.12",
    (7, 7, 0): "2.13",
    (7, 8, 0): "2.14",
    (8, 0, 0): "3.0",
    (8, 3, 0): "3.1",
    (9, 1, 0): "3.2",
    (9, 4, 0): "3.3",
    (9, 5, 12): "3.4",
}
"""From the history of the argo-cd chart: the first version of it that installs each release."""
_NEWEST_CHART = (10, 1, 1)
_ONE_TOOL = {
    RendersAs.KUSTOMIZE: r"(?:kustomize build|kubectl kustomize)(?: \.| --[\w-]+(?:[ =]LoadRestrictions\w+)?)*",
    RendersAs.HELM: r"helm template(?: \.| -n| --namespace| --include-crds| \S*ARGOCD_(?:APP|ENV_HELM_ARGS)\S*"
    r"| -f <\(echo \S*ARGOCD_ENV_HELM_VALUES\S*\))*",
    RendersAs.DIRECTORY: r"argocd-vault-plugin generate (?:-s \S+ )?\./?(?: -s \S+)?",
}
_FILLS_IN = r"(?: \| (?:argocd-vault-plugin generate|argocd-vault-replacer|envsubst|vals eval)[^|;&]*)?"


class Shown(NamedTuple):
    value: str
    at: Location
    remark: str = ""


class Install(NamedTuple):
    releases: list[Shown]
    tracking: list[Shown]
    label_keys: list[Shown]
    kustomize_options: list[Shown]
    plugins: dict[str, Shown]
    """By name, what each renders as. That is empty if its command does more than one of the known tools does."""


def install_in(tree: Tree, excluded: Excluded) -> Install:
    paths = (path for path in tree.files if path.endswith(_INSTALLERS) and not is_sample(tree, path))
    paths = (path for path in paths if not excluded(path) and tree.glance(path, _concerns_argocd))
    files = list(filter(None, map(tree.read_if_possible, paths)))
    maps = [node for file in files if file.path.endswith(_YAML) for node in _maps_in(file)]
    charts = [*(shown for node in maps for shown in _chart(tree, node)), *_terraform(files)]
    by_default = [Shown(_LABEL_KEY_OF_CHART, one.at, "since that is the default of this chart") for one in charts]
    # An image that is named wins over the one that the manifests or the chart come with.
    releases = (
        [*_matches(_IMAGE, files), *(shown for node in maps for shown in _image_tag(node))]
        or _matches(_MANIFESTS, files)
        or charts
    )
    tracking = [shown for shown in _matches(_TRACKING, files) if shown.value in list(Tracking)]
    plugins = {
        "-".join(filter(None, [name, spec.string_at("version")])): _renders_as(spec)
        for node in maps
        for name, spec in _plugins(node)
    }
    return Install(releases, tracking, _matches(_LABEL_KEY, files) or by_default, _matches(_OPTIONS, files), plugins)


def _concerns_argocd(data: bytes) -> bool:
    return _WORDS.search(data) is not None and b"kind: CustomResourceDefinition" not in data


def _maps_in(file: SourceFile) -> Iterator[Mapping]:
    """With those of the plugins that a ConfigMap holds as text."""
    for _, node in (pair for document in readable_documents(file) for pair in document.walk()):
        if isinstance(node, Mapping):
            yield node
        elif isinstance(node, Scalar) and not file.origin and "kind: ConfigManagementPlugin" in node.text:
            yield from _maps_in(embedded_file(node))


def _matches(pattern: re.Pattern[str], files: list[SourceFile]) -> list[Shown]:
    found = ((file, match) for file in files for match in pattern.finditer(file.text))
    placed = ((match[match.lastindex or 0].strip(), file.span(*match.span())) for file, match in found)
    return [Shown(value, at) for value, at in placed if "#" not in at.text[: at.column]]


def _image_tag(node: Mapping) -> Iterator[Shown]:
    """In a kustomization's `images`, in the operator's resource, or in the values of the chart."""
    tags = [node.get("newTag")] * node.string_at("name").endswith("argoproj/argocd")
    tags += [node.get("spec", "version")] * (node.string_at("kind") == "ArgoCD")
    tags += [node.get("global", "image", "tag")] * bool(node.get("configs", "cm") or node.get("repoServer"))
    for tag in filter(None, tags):
        # A digest often has its version in a comment.
        if match := re.search(rf"(?<![\w.]){_VERSION}", f"{tag.string_at()} {tag.location().text}"):
            yield Shown(match[1], tag.location())


def _chart(tree: Tree, node: Mapping) -> Iterator[Shown]:
    """A dependency, a Helm source, an entry of `helmCharts` or a release of helmfile."""
    is_listed = node.string_at("name") == "argo-cd" and (node.get("repository") or node.get("repo"))
    is_named = node.string_at("chart").rpartition("/")[2] == "argo-cd"
    version = node.get("version") or node.get("targetRevision")
    if version and (is_listed or is_named):
        yield from _vendored(tree, version) or _release_of(version.string_at(), version.location())


def _vendored(tree: Tree, version: Node) -> list[Shown]:
    folder = posixpath.dirname(tree.path_of(version.file) or "")
    archive = tree.read_if_possible(posixpath.join(folder, "charts", f"argo-cd-{version.string_at()}.tgz"))
    try:
        held = members(io.BytesIO(archive.data), archive.path) if archive else ()
        described = next((data for path, data in held if path.removeprefix("argo-cd/") == "Chart.yaml"), b"")
    except PreflightError:
        return []
    match = re.search(rf"(?m)^appVersion: *\W?{_VERSION}", described.decode(errors="replace"))
    return [Shown(match[1], version.location(), "by the chart that is vendored")] if match else []


def _terraform(files: list[SourceFile]) -> Iterator[Shown]:
    written = (file for file in files if file.path.endswith(".tf"))
    for file, block in ((one, block) for one in written for block in _TERRAFORM.finditer(one.text)):
        version = re.search(r'(?m)^\s*version\s*=\s*"([^"]+)"', block[1])
        if version and re.search(r'(?m)^\s*chart\s*=\s*"(?:\S+/)?argo-cd"', block[1]):
            yield from _release_of(version[1], file.at(file.line_of(block.start(1) + version.start(1))))


def _release_of(chart_version: str, at: Location) -> list[Shown]:
    if not (match := re.fullmatch(r"v?(\d{1,4})\.(\d{1,4})\.(\d{1,4})", chart_version)):
        return []
    version = tuple(map(int, match.groups()))
    release = _RELEASE_OF_CHART[max(first for first in _RELEASE_OF_CHART if first <= version)]
    bound = " or a later one" if version > _NEWEST_CHART else " or an earlier one" * (release == "2.7")
    return [Shown(release, at, f"where version {chart_version} of the chart installs this release{bound}")]


def _plugins(node: Mapping) -> Iterator[tuple[str, Node]]:
    """The name and spec of a plugin's own file, or of those that the argo-cd chart is told to write."""
    if node.string_at("kind") == "ConfigManagementPlugin":
        yield node.string_at("metadata", "name"), node.get("spec") or node
    elif node.is_true("configs", "cmp", "create"):
        yield from ((name, entry.value) for name, entry in node.entries_at("configs", "cmp", "plugins").items())


def _renders_as(spec: Node) -> Shown:
    words = [word.string_at() for key in ("command", "args") for word in spec.items_at("generate", key)]
    command = re.sub(r"^(?:/\S*/)?(?:ba)?sh -c ", "", " ".join(" ".join(words).replace("\\\n", " ").split()))
    prepares = " ".join(word.string_at() for key in ("command", "args") for word in spec.items_at("init", key))
    is_plain = not prepares or re.fullmatch(r"(?:\S*sh -c )?helm dep\w* (?:build|update)[\s.]*", prepares)
    tools = (tool for tool, pattern in _ONE_TOOL.items() if is_plain and re.fullmatch(pattern + _FILLS_IN, command))
    return Shown(next(tools, ""), (spec.key_at("generate") or spec).location())
