"""Gathers the Workflows and controllers that Applications deploy, placed where the user wrote them."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.argocd.application import Application
from preflight.discover.workflow_signs import CHART_NAME, concerns, is_workflow_kind, may_hold_config
from preflight.documents.nodes import Node
from preflight.snapshot.applications import RenderedApplication, RenderedSource, SourceType
from preflight.workflows.chart_values import ChartUse
from preflight.workflows.config_maps import Placed, controllers_in
from preflight.workflows.controllers import Site
from preflight.workflows.graft import graft
from preflight.workflows.installs import Finder, Install, source_values, values_in
from preflight.workflows.neighbours import Neighbours
from preflight.workflows.survey import Survey, site_of


def survey_rendered(survey: Survey, applications: Iterable[RenderedApplication]) -> None:
    for rendered in applications:
        application = rendered.application
        survey.take(application.node)
        survey.has_applications, is_concerned = True, concerns(rendered)
        for source in rendered.sources or [RenderedSource(one, one) for one in application.sources]:
            _survey_source(survey, rendered, source, is_concerned)


def _survey_source(survey: Survey, rendered: RenderedApplication, source: RenderedSource, is_concerned: bool) -> None:
    application, key = rendered.application, rendered.key
    site = site_of(application)
    if source.failure:
        survey.reported.add((source.failure.location.path, source.failure.location.line))
    installs = [install._replace(application=key) for install in _installs(survey, application, source, site)]
    # Decoding is costly, and most Applications have nothing to do with Workflows.
    objects: list[Node] = list(source.objects) if is_concerned or installs or may_hold_config(source) else []
    if source.type is SourceType.KUSTOMIZE and source.is_local:
        objects = [survey.as_written(node, source.folder) for node in objects]
    elif source.helm and (source.resources or source.failure):
        survey.rendered_charts.add(source.helm.chart.shown("Chart.yaml").removesuffix("Chart.yaml"))
        objects = [_from_extra_objects(node, installs) for node in objects]
    for node in objects:
        survey.take(node)
    placed = [Placed(node, site.holding(node), key) for node in objects]
    survey.add_objects(placed)
    if source.type is not SourceType.HELM and source.type is not SourceType.KUSTOMIZE and not installs:
        # Plain manifests may well be spread over several Applications.
        survey.manifests += placed
        return
    controllers = [one for one in controllers_in(placed) if one.config or not installs]
    if not controllers:
        survey.add_installs(installs, with_objects=not objects)
        return
    models = [install.controller() for install in installs or _guessed_installs(source, site)]
    for controller in controllers:
        controller.trace_to(models, is_certain=bool(installs))
    survey.controllers += controllers


def _installs(survey: Survey, application: Application, source: RenderedSource, site: Site) -> list[Install]:
    if source.type is SourceType.KUSTOMIZE:
        return list(survey.kustomized_installs(source.folder, site)) if source.is_local and source.resources else []
    if source.type in (SourceType.DIRECTORY, SourceType.REF):
        return []
    finder = Finder(Neighbours(source.tree, ())) if source.tree and not source.is_local else survey.finder
    listed = source.helm.value_files if source.helm else []
    files = [one.file for one in listed if one.passed]
    survey.finder.used.update(file.path for file in files if file)
    return finder.in_source(application, source.spec, site, files if listed else None)


def _guessed_installs(source: RenderedSource, site: Site) -> list[Install]:
    """A chart of another name prints the controller's settings, so it may take the same values."""
    if source.helm is None:
        return []
    values = source_values(source.spec, [values_in(one.file) for one in source.helm.value_files if one.passed])
    return [Install(node, ChartUse(), site) for node in (values, values.get(CHART_NAME)) if node]


def _from_extra_objects(node: Node, installs: list[Install]) -> Node:
    if is_workflow_kind(node):
        for written in (one for install in installs for one in install.extra_objects):
            if all(node.string_at(*path) == written.string_at(*path) for path in (["kind"], ["metadata", "name"])):
                return graft(node, written, through_helm=True)
    return node
