"""Which programs a repository needs, and where each would come from."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from preflight.jobs.targets.opening import open_targets
from preflight.jobs.targets.repository_root import marked_root
from preflight.model.errors import PreflightError, Unchecked
from preflight.programs import needs
from preflight.programs.choice import Plan, Programs
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for


class Provision(NamedTuple):
    need: needs.Need
    plan: Plan


def provide(target: str | None, options: Options, *, install: bool) -> tuple[list[Provision], list[str]]:
    """One for each version that an environment needs. Notices come second."""
    targets, errors = open_targets([target or str(marked_root(Path.cwd()) or ".")], options)
    if errors:
        raise PreflightError(errors[0])
    settings = settings_for(targets[0], options)
    environments = settings.environments or (settings.default,)
    wanted = [
        *(needs.helm_of(it.release) for it in environments),
        *(needs.kustomize_of(it.release) for it in environments),
        *(needs.api_server_of(it.kube_version if it.is_kube_version_stated else None) for it in environments),
        needs.ANY_ETCD,
    ]
    programs = Programs(settings.runtime.programs, settings.runtime.network, refresh=install)

    def plan(need: needs.Need) -> Plan:
        try:
            return programs.install(need) if install else programs.plan(need)
        except Unchecked as error:
            return Plan(None, obstacle=str(error))

    provisions = [Provision(need, plan(need)) for need in dict.fromkeys(wanted)]
    return provisions, list(dict.fromkeys(notice for it in environments for notice in it.release.notices))
