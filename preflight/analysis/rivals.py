"""Whether two Applications with one destination really meet in one cluster."""

from __future__ import annotations

import posixpath

from preflight.argocd.application import Application
from preflight.sync.instances import Instance
from preflight.sync.plans import Plan


def are_rivals(instance: Instance, one: Plan, other: Plan) -> bool:
    """Namesakes are one Application, or belong to two Argo CDs. Where there are such, so may any two roots."""
    if one.key.name == other.key.name:
        return False
    is_one_argocd = instance.environment.name is not None or not instance.has_namesakes
    return is_one_argocd or _origin(one.application) == _origin(other.application)


def surely_meet(instance: Instance, one: Plan, other: Plan) -> bool:
    """Unless the config says otherwise, two roots may be applied to two Argo CDs."""
    return instance.environment.name is not None or one.application.root is other.application.root


def _origin(application: Application) -> Application | str:
    """Its root, or if it is one, its folder."""
    if not application.parent:
        return posixpath.dirname((application.generated_by or application.node).location().path)
    return application.root
