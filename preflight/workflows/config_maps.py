"""Controllers as Kubernetes objects describe them: a ConfigMap, and whatever names the image."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, is_null
from preflight.documents.parse import parse_yaml
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.workflows.controllers import Controller, LoadError, Site, nearest, text_of, turns_tags_off
from preflight.workflows.placing import Embedded
from preflight.workflows.versions import Span, covering, span_of_tag

_USUAL_NAME = re.compile(r"workflow-controller-configmap(-\w{10})?$")
_OWN_SETTING = re.compile(r"^workflowDefaults:", re.MULTILINE)
_IMAGE = re.compile(r"(?:^|[/-])workflow-controller(?::([^@/]*))?(?:@.*)?$")
_INSTALL_URL = re.compile(r"argoproj/argo-workflows\b.*?[/=](v\d+\.\d+\.\d+)")


class Placed(NamedTuple):
    node: Node
    site: Site
    application: AppKey | None = None


class _Process(NamedTuple):
    """What says which controller program runs, and how."""

    site: Site
    versions: Span
    version_at: Location
    container: Node | None = None

    def option(self, flag: str) -> str | None:
        """None if the flag is absent; for a switch, whatever follows it."""
        lists = (self.container.items_at(key) for key in ("command", "args")) if self.container else ()
        words = [part for items in lists for item in items for part in text_of(item).split("=", 1)]
        return [*words, ""][words.index(flag) + 1] if flag in words else None


def controllers_in(objects: Sequence[Placed]) -> list[Controller]:
    processes = [process for placed in objects for process in _processes(placed)]
    names = {process.option("--configmap") for process in processes}
    config_maps = [placed for placed in objects if _is_config_map(placed.node, names)]
    in_use = {_folder(one) for one in config_maps if one.node.string_at("metadata", "name") in names}
    # Beside a ConfigMap that a Deployment names, one that merely has the usual name is left over.
    config_maps = [
        one for one in config_maps if one.node.string_at("metadata", "name") in names or _folder(one) not in in_use
    ]
    # The upstream manifests ship an empty ConfigMap, for a patch to fill.
    config_maps = [placed for placed in config_maps if placed.node.entries_at("data")] or config_maps
    controllers, paired = [], set()
    for node, site, application in config_maps:
        name = node.string_at("metadata", "name")
        readers = [process for process in processes if process.option("--configmap") in (None, name)]
        runs = nearest(site, readers or processes)
        paired |= set(runs)
        controller = _controller(site, runs)
        controller.config, controller.is_whole = _read_config(node, controller.load_errors), True
        controller.application = application
        controllers.append(controller)
    alone = [run for run in processes if run not in paired and (not controllers or run.option("--configmap"))]
    return controllers + [_controller(process.site, [process]) for process in alone]


def missing_config_maps(objects: Sequence[Placed]) -> set[str]:
    """The names that controllers are given and that no ConfigMap here has."""
    names = {process.option("--configmap") for placed in objects for process in _processes(placed)}
    present = {one.node.string_at("metadata", "name") for one in objects if one.node.string_at("kind") == "ConfigMap"}
    return {name for name in names - present if name}


def _folder(placed: Placed) -> str:
    return posixpath.dirname(placed.node.file.path)


def _is_config_map(node: Node, names: set[str | None]) -> bool:
    name = node.string_at("metadata", "name")
    is_known = name in names or _USUAL_NAME.search(name) or _OWN_SETTING.search(node.string_at("data", "config"))
    return node.string_at("kind") == "ConfigMap" and bool(is_known or node.get("data", "workflowDefaults"))


def _controller(site: Site, runs: list[_Process]) -> Controller:
    controller = Controller(site, None, covering(run.versions for run in runs), runs[0].version_at if runs else None)
    for run in runs:
        if run.container and turns_tags_off(run.container.items_at("env")):
            controller.expression_tags = False
        if run.option("--namespaced") not in (None, "false"):
            controller.only_namespace = run.option("--managed-namespace") or run.site.namespace
    return controller


def _controller_container(deployment: Node) -> Node | None:
    for container in deployment.items_at("spec", "template", "spec", "containers"):
        if _IMAGE.search(container.string_at("image")) or container.string_at("command", 0) == "workflow-controller":
            return container
    return None


def _processes(placed: Placed) -> Iterator[_Process]:
    node, site, _ = placed
    if node.string_at("kind") == "Deployment" and (container := _controller_container(node)):
        tag = container.string_at("image").partition("@")[0].rpartition(":")[2]
        yield _Process(site, span_of_tag(tag), (container.get("image") or container).location(), container)
    elif node.string_at("kind") in ("", "Kustomization", "Component"):
        tags = [item.get("newTag") for item in node.items_at("images") if _IMAGE.search(item.string_at("name"))]
        said = [(text_of(tag), tag) for tag in tags if tag]
        urls = [*node.items_at("resources"), *node.items_at("bases")]
        said += [(match[1], url) for url in urls if (match := _INSTALL_URL.search(text_of(url)))]
        for tag, written in said[:1]:
            yield _Process(site, span_of_tag(tag), written.location())


def _read_config(config_map: Node, errors: list[LoadError]) -> Mapping:
    data = config_map.entries_at("data")
    empty = Mapping(config_map.file, config_map.start, config_map.end, {})
    if "config" not in data:
        for name, entry in data.items():
            if value := _parsed(entry.value, errors):
                empty.entries[name] = Entry(entry.key, value)
        return empty
    if other := next((name for name in data if name != "config"), None):
        errors.append(LoadError(data[other].key.location(), f"`{other}` stands beside `config`, which must be alone"))
    config = _parsed(data["config"].value, errors)
    if config and not is_null(config) and not isinstance(config, Mapping):
        errors.append(LoadError(data["config"].key.location(), "`config` is not a map of settings"))
    return config if isinstance(config, Mapping) else empty


def _parsed(value: Node, errors: list[LoadError]) -> Node | None:
    if not isinstance(value, Scalar) or not value.style:
        return value
    try:
        return parse_yaml(Embedded(value)).root
    except DecodeError as error:
        errors.append(LoadError(error.location, "this setting is not valid YAML"))
        return None
