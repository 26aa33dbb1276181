"""What has no verdict, summed up by reason, each with the one setting that would supply it."""

from __future__ import annotations

from typing import NamedTuple

from preflight.model.errors import GapReason
from preflight.model.results import CheckResult
from preflight.report import review


class Reason(NamedTuple):
    cause: str
    supply: str | None = None
    """What the user can do. Two spaces set off what is to be typed."""


_REASONS = {
    GapReason.OFFLINE: Reason("not in the cache", "run without  --offline"),
    GapReason.HOST_NOT_ALLOWED: Reason("a host is not allowed", "pass  --allow-host HOST"),
    GapReason.CREDENTIALS: Reason("a server wants a login", "log in with Helm or git, or give the Action a  token"),
    GapReason.UNREACHABLE: Reason("a server gave no usable answer", "run again when it can be reached"),
    GapReason.PROGRAM_MISSING: Reason("a program is missing", "run  preflight tools --install"),
    GapReason.PLUGIN: Reason("a plugin renders the source", "say what it renders as under  [plugins]  in the config"),
    GapReason.PARAMETERS: Reason("a generator asks a service", "set  generator-samples  in the config"),
    GapReason.CLUSTER_APIS: Reason("the cluster's APIs are not known", "set  api-versions  in the config"),
    GapReason.BUILD_OPTIONS: Reason("Kustomize's options are not known", "set  kustomize-options  in the config"),
    GapReason.PLACEHOLDER: Reason("another tool fills in a template", "pass the filled-in file with  --app"),
    GapReason.VALUES_NEEDED: Reason("a chart needs values", "put them in a file of the chart's  ci/  folder"),
    GapReason.NOT_CHECKED_OUT: Reason(
        "files are not checked out", "check out all of the repository and its submodules"
    ),
    GapReason.NOT_RENDERED: Reason("what makes the Application does not render"),
    GapReason.LIMIT: Reason("a limit was reached"),
    GapReason.NOT_FOLLOWED: Reason("out of preflight's reach"),
    GapReason.MACHINE: Reason("a fault of this machine"),
}
# One word of the JSON report covers these too. They are told apart by the setting that the message names.
_NARROWER = {
    (GapReason.PARAMETERS, "cluster-secrets"): Reason(
        "the clusters are not known", "set  cluster-secrets  in the config"
    ),
    (GapReason.CLUSTER_APIS, "--kube-version"): Reason(
        "a chart is for another Kubernetes", "set  kube-version  in the config"
    ),
    (GapReason.VALUES_NEEDED, "`root`"): Reason("a root needs values", "set  values  of its  root  in the config"),
    (GapReason.PROGRAM_MISSING, "[jsonnet]"): Reason("Jsonnet is missing", "install  gitops-preflight[jsonnet]"),
    (GapReason.PROGRAM_MISSING, "git is needed"): Reason("git is missing", "put git on PATH"),
    **{
        (gap, "--repo-url"): Reason("a URL may mean this repository", "if it does, set  repo-urls  in the config")
        for gap in (GapReason.OFFLINE, GapReason.CREDENTIALS, GapReason.UNREACHABLE, GapReason.PARAMETERS)
    },
    (GapReason.PARAMETERS, "--offline"): Reason(
        "a git generator's repository is not in the cache", "run without  --offline"
    ),
    (GapReason.LIMIT, "--timeout"): Reason("a program took too long", "raise  --timeout"),
}
_OF_FILES = Reason("a file cannot be read")


class Group(NamedTuple):
    gap: GapReason | None
    reason: Reason
    names_by_message: dict[str, list[str]]
    """The commonest message first."""

    @property
    def size(self) -> int:
        return sum(map(len, self.names_by_message.values()))


def groups(result: CheckResult) -> list[Group]:
    """The largest first."""
    found: dict[tuple[GapReason | None, Reason], dict[str, list[str]]] = {}
    for gap, name, message in review.with_gaps(result):
        found.setdefault((gap, _reason(gap, message)), {}).setdefault(message, []).append(name)
    made = (Group(*key, dict(sorted(names.items(), key=lambda pair: -len(pair[1])))) for key, names in found.items())
    return sorted(made, key=lambda group: -group.size)


def _reason(gap: GapReason | None, message: str) -> Reason:
    narrower = (reason for (kind, word), reason in _NARROWER.items() if kind is gap and word in message)
    return next(narrower, _REASONS[gap]) if gap else _OF_FILES
