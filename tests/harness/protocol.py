"""The gRPC messages of the repo-server, as far as rendering needs them.

Field names are those of an Application, so a source can be passed as it is written. Numbers are from Argo CD's
repository.proto and generated.proto.
"""

from __future__ import annotations

import json
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

# Each field is NAME=NUMBER[:TYPE]. The type is string unless given; *TYPE is a list.
_MESSAGES = {
    "Request": """repo=1:Repository revision=2 noCache=3:bool appLabelKey=4 appName=5 namespace=8
        applicationSource=10:Source repos=11:*Repository kustomizeOptions=13:KustomizeOptions kubeVersion=14
        apiVersions=15:*string noRevisionCache=18:bool trackingMethod=19 helmOptions=21:HelmOptions
        hasMultipleSources=22:bool refSources=23:*RefEntry projectSourceRepos=24:*string projectName=25""",
    "Response": "manifests=1:*string sourceType=6 commands=8:*string",
    "Upload": "request=1:Request metadata=2:UploadMetadata chunk=3:UploadChunk",
    "UploadMetadata": "checksum=1 size=2:int64",
    "UploadChunk": "chunk=1:bytes",
    "Repository": "repo=1 type=11 name=12 enableOCI=14:bool",
    "RefEntry": "key=1 value=2:RefTarget",
    "RefTarget": "repo=1:Repository targetRevision=2 chart=3",
    "HelmOptions": "valuesFileSchemes=1:*string",
    "KustomizeOptions": "buildOptions=1",
    "Source": """repoURL=1 path=2 targetRevision=4 helm=7:Helm kustomize=8:Kustomize directory=10:Directory
        plugin=11:Plugin chart=12 ref=13 name=14""",
    "Plugin": "name=1 env=2:*EnvEntry parameters=3:*PluginParameter",
    "EnvEntry": "name=1 value=2",
    "PluginParameter": "name=1 map=3:OptionalMap array=4:OptionalArray string=5",
    "OptionalMap": "map=1:*TextEntry",
    "OptionalArray": "array=1:*string",
    "Directory": "recurse=1:bool jsonnet=2:Jsonnet exclude=3 include=4",
    "Jsonnet": "extVars=1:*JsonnetVar tlas=2:*JsonnetVar libs=3:*string",
    "JsonnetVar": "name=1 value=2 code=3:bool",
    "Helm": """valueFiles=1:*string parameters=2:*HelmParameter releaseName=3 values=4 fileParameters=5:*FileParameter
        version=6 passCredentials=7:bool ignoreMissingValueFiles=8:bool skipCrds=9:bool valuesObject=10:RawJson
        namespace=11 kubeVersion=12 apiVersions=13:*string skipTests=14:bool skipSchemaValidation=15:bool""",
    "HelmParameter": "name=1 value=2 forceString=3:bool",
    "FileParameter": "name=1 path=2",
    "RawJson": "raw=1",
    "Kustomize": """namePrefix=1 nameSuffix=2 images=3:*string commonLabels=4:*TextEntry version=5
        commonAnnotations=6:*TextEntry forceCommonLabels=7:bool forceCommonAnnotations=8:bool namespace=9
        commonAnnotationsEnvsubst=10:bool replicas=11:*Replica patches=12:*Patch components=13:*string
        labelWithoutSelector=14:bool kubeVersion=15 apiVersions=16:*string ignoreMissingComponents=17:bool
        labelIncludeTemplates=18:bool""",
    "TextEntry": "key=1 value=2",
    "FlagEntry": "key=1 value=2:bool",
    "Replica": "name=1 count=2:IntOrString",
    "IntOrString": "type=1:int64 intVal=2:int32 strVal=3",
    "Patch": "path=1 patch=2 target=3:Selector options=4:*FlagEntry",
    "Selector": "resId=1:ResourceId annotationSelector=2 labelSelector=3",
    "ResourceId": "gvk=1:GroupVersionKind name=2 namespace=3",
    "GroupVersionKind": "group=1 version=2 kind=3",
}


def _describe() -> descriptor_pool.DescriptorPool:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="repo_server.proto")
    for name, fields in _MESSAGES.items():
        described = file.message_type.add(name=name)
        for field in fields.split():
            field_name, _, rest = field.partition("=")
            number, _, kind = rest.partition(":")
            label = kinds.LABEL_REPEATED if kind.startswith("*") else kinds.LABEL_OPTIONAL
            added = described.field.add(name=field_name, number=int(number), label=label)
            kind = kind.lstrip("*") or "string"
            if kind in _MESSAGES:
                added.type, added.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                added.type = kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _describe()
Request, Response, Upload = (
    message_factory.GetMessageClass(_POOL.FindMessageTypeByName(name)) for name in ("Request", "Response", "Upload")
)


def make_request(fields: dict[str, Any]) -> Any:
    """Unknown fields are dropped, as the API server drops them from an Application."""
    return json_format.ParseDict(fields, Request(), ignore_unknown_fields=True)


def wire_source(source: dict[str, Any]) -> dict[str, Any]:
    """A source with the few fields reshaped whose JSON and protobuf forms differ."""
    wired = dict(source)
    if (values := (source.get("helm") or {}).get("valuesObject")) is not None:
        wired["helm"] = {
            **source["helm"],
            "valuesObject": {"raw": json.dumps(values, sort_keys=True, ensure_ascii=False)},
        }
    if kustomize := source.get("kustomize"):
        wired["kustomize"] = {
            **kustomize,
            "commonLabels": _entries(kustomize.get("commonLabels")),
            "commonAnnotations": _entries(kustomize.get("commonAnnotations")),
            "replicas": [_wire_replica(replica) for replica in kustomize.get("replicas") or []],
            "patches": [_wire_patch(patch) for patch in kustomize.get("patches") or []],
        }
    if parameters := (source.get("plugin") or {}).get("parameters"):
        wired["plugin"] = {**source["plugin"], "parameters": [_wire_parameter(one) for one in parameters]}
    return wired


def _wire_parameter(parameter: dict[str, Any]) -> dict[str, Any]:
    reshaped = {"map": {"map": _entries(parameter.get("map"))}, "array": {"array": parameter.get("array")}}
    return {name: reshaped.get(name, value) for name, value in parameter.items()}


def _entries(mapping: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in (mapping or {}).items()]


def _wire_replica(replica: dict[str, Any]) -> dict[str, Any]:
    count = replica.get("count")
    return {**replica, "count": {"type": 1, "strVal": count} if isinstance(count, str) else {"intVal": count}}


def _wire_patch(patch: dict[str, Any]) -> dict[str, Any]:
    wired = {**patch, "options": _entries(patch.get("options"))}
    if (target := patch.get("target")) is not None:
        wired["target"] = {**target, "resId": {**target, "gvk": target}}
    return wired
