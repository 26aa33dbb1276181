"""The fields of an Application and an ApplicationSet, and the release in which each came.

A field is written `name`, then `!` if it is required, `:type` unless it is a string, and `@release` unless 2.8 has
it. A type is a scalar type, a record of the table, `[type]` for a list or `{type}` for a map.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from preflight.argocd.releases import Feature, Release, Version

_TOOLS = "helm:helm{0} kustomize:kustomize{0} directory:directory{0} plugin:plugin{0}"
_GENERATORS = """list:list clusters:clusters git:git scmProvider:scmProvider clusterDecisionResource:decisions
    pullRequest:pullRequest plugin:pluginGenerator selector:selector"""
_POLLED = "requeueAfterSeconds:integer template:template"
_SERVER_ACCESS = "basicAuth:basicAuth bearerToken:bearerToken@2.13 caRef:caRef@2.13 insecure:boolean@2.13"

_RECORDS = {
    "Application": "apiVersion kind metadata:metadata spec!:spec operation:object status:object",
    "ApplicationSet": "apiVersion kind metadata:metadata spec!:setSpec status:object",
    "metadata": """name generateName namespace labels:{string} annotations:{string} finalizers:[string] uid selfLink
        resourceVersion generation:integer creationTimestamp deletionTimestamp deletionGracePeriodSeconds:integer
        ownerReferences:[object] managedFields:[object]""",
    "spec": """project! destination!:destination source:source sources:[source] syncPolicy:syncPolicy info:[pair]
        ignoreDifferences:[difference] revisionHistoryLimit:integer sourceHydrator:hydrator@2.14""",
    "destination": "server name namespace",
    "pair": "name! value!",
    "difference": """kind! group name namespace jsonPointers:[string] jqPathExpressions:[string]
        managedFieldsManagers:[string]""",
    "source": f"repoURL! path chart targetRevision ref name@2.14 tagPrefix@3.5 {_TOOLS.format('')}",
    "helm": """valueFiles:[string] values valuesObject:object parameters:[helmParameter] releaseName version
        fileParameters:[fileParameter] passCredentials:boolean ignoreMissingValueFiles:boolean skipCrds:boolean
        namespace@2.13 kubeVersion@2.13 apiVersions:[string]@2.13 skipTests:boolean@2.14
        skipSchemaValidation:boolean@2.14""",
    "helmParameter": "name value forceString:boolean",
    "fileParameter": "name path",
    "kustomize": """namePrefix nameSuffix namespace version images:[string] replicas:[replica] commonLabels:{string}
        commonAnnotations:{string} commonAnnotationsEnvsubst:boolean forceCommonLabels:boolean
        forceCommonAnnotations:boolean patches:[patch]@2.9 components:[string]@2.10 labelWithoutSelector:boolean@2.11
        kubeVersion@2.13 apiVersions:[string]@2.13 ignoreMissingComponents:boolean@3.0
        labelIncludeTemplates:boolean@3.0""",
    "replica": "name! count!:integer,string",
    "patch": "path patch target:patchTarget options:{boolean}",
    "patchTarget": "group version kind name namespace labelSelector annotationSelector",
    "directory": "recurse:boolean include exclude jsonnet:jsonnet",
    "jsonnet": "extVars:[jsonnetVariable] tlas:[jsonnetVariable] libs:[string]",
    "jsonnetVariable": "name! value! code:boolean",
    "plugin": "name env:[pair] parameters:[pluginParameter]",
    "pluginParameter": "name string array:[string] map:{string}",
    "syncPolicy": "automated:automated syncOptions:[string] retry:retry managedNamespaceMetadata:namespaceMetadata",
    "automated": "prune:boolean selfHeal:boolean allowEmpty:boolean enabled:boolean@3.1",
    "retry": "limit:integer backoff:backoff refresh:boolean@3.2",
    "backoff": "duration maxDuration factor:integer",
    "namespaceMetadata": "labels:{string} annotations:{string}",
    "hydrator": "drySource!:drySource syncSource!:syncSource hydrateTo:hydrateTo",
    "drySource": f"repoURL! path! targetRevision! {_TOOLS.format('@3.3')}",
    "syncSource": "path!:subfolder targetBranch! repoURL@3.5",
    "hydrateTo": "targetBranch!",
    "setSpec": """generators!:[generator] template!:template templatePatch@2.10 goTemplate:boolean
        goTemplateOptions:[string] applyNestedSelectors:boolean syncPolicy:setSyncPolicy strategy:strategy
        preservedFields:preservedFields ignoreApplicationDifferences:[applicationDifference]@2.9""",
    "template": "metadata!:templateMetadata spec!:spec",
    "templateMetadata": "name namespace labels:{string} annotations:{string} finalizers:[string]",
    "setSyncPolicy": "applicationsSync:applicationsSync preserveResourcesOnDeletion:boolean",
    "strategy": "type rollingSync:rollingSync deletionOrder@3.2",
    "rollingSync": "steps:[step]",
    "step": "matchExpressions:[stepExpression] maxUpdate:integer,string",
    "stepExpression": "key operator values:[string]",
    "preservedFields": "annotations:[string] labels:[string]@2.9",
    "applicationDifference": "name jsonPointers:[string] jqPathExpressions:[string]",
    "generator": f"{_GENERATORS} matrix:matrix merge:merge",
    "nestedGenerator": f"{_GENERATORS} matrix:any merge:any",
    "nestedMatrix": "generators:[terminalGenerator]",
    "nestedMerge": "generators:[terminalGenerator] mergeKeys:[string]",
    "terminalGenerator": _GENERATORS,
    "matrix": "generators!:[nestedGenerator] template:template",
    "merge": "generators!:[nestedGenerator] mergeKeys!:[string] template:template",
    "selector": "matchLabels:{string} matchExpressions:[expression]",
    "expression": "key! operator! values:[string]",
    "list": "elements:[any] elementsYaml template:template",
    "clusters": "selector:selector values:{string} template:template flatList:boolean@2.14",
    "git": f"""repoURL! revision! directories:[gitDirectory] files:[gitFile] pathParamPrefix values:{{string}}
        {_POLLED}""",
    "gitDirectory": "path! exclude:boolean",
    "gitFile": "path! exclude:boolean@3.1",
    "decisions": f"configMapRef! name labelSelector:selector values:{{string}} {_POLLED}",
    "pluginGenerator": f"configMapRef!:named input:pluginInput values:{{string}} {_POLLED}",
    "named": "name!",
    "pluginInput": "parameters:{any}",
    "secretRef": "secretName! key!",
    "caRef": "configMapName! key!",
    "basicAuth": "username! passwordRef!:secretRef",
    "bearerToken": "tokenRef!:secretRef",
    "pullRequest": f"""github:githubPulls gitlab:gitlabPulls gitea:giteaPulls bitbucket:bitbucketPulls
        bitbucketServer:bitbucketServerPulls azuredevops:azurePulls filters:[pullFilter] values:{{string}}@3.0
        continueOnRepoNotFoundError:boolean@3.2 {_POLLED}""",
    "pullFilter": "branchMatch targetBranchMatch titleMatch@3.2",
    "githubPulls": "owner! repo! api tokenRef:secretRef appSecretName labels:[string]",
    "gitlabPulls": "project! api tokenRef:secretRef labels:[string] pullRequestState insecure:boolean caRef:caRef@2.13",
    "giteaPulls": "owner! repo! api! tokenRef:secretRef insecure:boolean labels:[string]@3.1",
    "bitbucketPulls": "owner! repo! api basicAuth:basicAuth bearerToken:bearerToken",
    "bitbucketServerPulls": f"project! repo! api! {_SERVER_ACCESS}",
    "azurePulls": "organization! project! repo! api tokenRef:secretRef labels:[string]",
    "scmProvider": f"""github:github gitlab:gitlab gitea:gitea bitbucket:bitbucket bitbucketServer:bitbucketServer
        azureDevOps:azure awsCodeCommit:codeCommit filters:[scmFilter] cloneProtocol values:{{string}} {_POLLED}""",
    "scmFilter": "repositoryMatch branchMatch labelMatch pathsExist:[string] pathsDoNotExist:[string]",
    "github": "organization! api tokenRef:secretRef appSecretName allBranches:boolean excludeArchivedRepos:boolean@3.5",
    "gitlab": """group! api tokenRef:secretRef allBranches:boolean includeSubgroups:boolean insecure:boolean
        includeSharedProjects:boolean@2.9 topic@2.9 caRef:caRef@2.13 includeArchivedRepos:boolean@3.5""",
    "gitea": "owner! api! tokenRef:secretRef allBranches:boolean insecure:boolean excludeArchivedRepos:boolean@3.5",
    "bitbucket": "owner! user! appPasswordRef!:secretRef allBranches:boolean",
    "bitbucketServer": f"project! api! allBranches:boolean {_SERVER_ACCESS}",
    "azure": "organization! teamProject! accessTokenRef!:secretRef api allBranches:boolean",
    "codeCommit": "region role allBranches:boolean tagFilters:[tagFilter]",
    "tagFilter": "key! value",
}

CHOICES = {"applicationsSync": ("create-only", "create-update", "create-delete", "sync")}
"""Types that are one of a few strings."""

_PATTERNS = {"subfolder": (r"^.{2,}|[^./]$", (3, 2))}

_FIELD = re.compile(r"(\w+)(!)?(?::([^@\s]+))?(?:@([\d.]+))?")


class Field(NamedTuple):
    type: str
    required: bool
    since: Version


@cache
def all_fields(record: str) -> dict[str, Field]:
    """The fields that a record has in any release; none for a type that is not a record."""
    return {
        name: Field(type_name or "string", bool(required), tuple(map(int, since.split("."))) if since else ())
        for name, required, type_name, since in _FIELD.findall(_RECORDS.get(record, ""))
    }


@cache
def fields(record: str, release: Release) -> dict[str, Field]:
    known = {name: field for name, field in all_fields(record).items() if release.version >= field.since}
    if record == "list" and not release.has(Feature.LIST_NEEDS_NO_ELEMENTS):
        known["elements"] = known["elements"]._replace(required=True)
    return known


def pattern_of(type_name: str, release: Release) -> str | None:
    pattern, since = _PATTERNS.get(type_name, (None, ()))
    return pattern if release.version >= since else None


def member_type(type_name: str) -> str | None:
    """The type of the items of a list or the values of a map."""
    return type_name[1:-1] if type_name[0] in "[{" else None


def json_type(type_name: str) -> str:
    """The type as OpenAPI names it."""
    if type_name.startswith("["):
        return "array"
    if type_name.startswith("{") or type_name in _RECORDS:
        return "object"
    return "string" if type_name in CHOICES or type_name in _PATTERNS else type_name
