"""Pairs of commits to one small Application: the one that is live, and the one that a pull request would merge."""

from __future__ import annotations

import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from tests.builders import REPO_URL
from tests.differential.chance import Chance
from tests.differential.syncs.charts import CLUSTER_SCOPED, CRD, Object, defines
from tests.differential.syncs.edits import CUSTOM, DoesNotFit, Edit
from tests.differential.syncs.risks import RISKS
from tests.differential.syncs.routine import ROUTINE
from tests.differential.syncs.slips import SLIPS

_OPTIONS = "argocd.argoproj.io/sync-options"
_MOST_OBJECTS = 4


class Way(NamedTuple):
    """How the objects are sent to the API server."""

    name: str
    of_application: Sequence[str] = ()
    of_objects: str | None = None
    compare_options: str | None = None


CLIENT_SIDE = Way("client-side")
SERVER_SIDE = Way("server-side", ("ServerSideApply=true",))
WITH_ITS_DIFF = SERVER_SIDE._replace(name="server-side with its diff", compare_options="ServerSideDiff=true")
REPLACE = Way("replace", ("Replace=true",))
RECREATE = Way("force and replace", of_objects="Force=true,Replace=true")
_WAYS = {
    CLIENT_SIDE: 42,
    SERVER_SIDE: 20,
    Way("server-side by annotation", of_objects="ServerSideApply=true"): 5,
    WITH_ITS_DIFF: 5,
    REPLACE: 9,
    Way("replace by annotation", of_objects="Replace=true"): 4,
    RECREATE: 10,
    Way("force", of_objects="Force=true"): 5,
}


class Commit(NamedTuple):
    application: Object
    objects: list[Object]


class Pair(NamedTuple):
    name: str
    """Of the Application, its folder and its namespace."""
    story: str
    before: Commit | None
    """None where the Application is new."""
    after: Commit

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.before, self.after]).encode()).hexdigest()[:16]


def write_commits(pairs: Iterable[Pair], folder: Path) -> None:
    """Lay all pairs out as one case of corpus/sync-cases/."""
    yaml = YAML(typ="safe")
    yaml.default_flow_style = yaml.sort_base_mapping_type_on_output = False
    # Quoting by the rules of YAML 1.1 keeps "on" a string for Argo CD.
    yaml.version = (1, 1)
    for pair in pairs:
        for side, commit in (("before", pair.before), ("after", pair.after)):
            (folder / side).mkdir(parents=True, exist_ok=True)
            files = (
                {f"{pair.name}.yaml": [commit.application], f"{pair.name}/objects.yaml": commit.objects}
                if commit
                else {}
            )
            for name, documents in files.items():
                (folder / side / name).parent.mkdir(exist_ok=True)
                (folder / side / name).write_text("".join(_text(yaml, item) for item in documents), encoding="utf-8")


def _text(yaml: YAML, document: Object) -> str:
    stream = io.StringIO()
    # Through JSON, so that a map which is held twice does not become an anchor.
    yaml.dump(json.loads(json.dumps(document)), stream)
    return stream.getvalue().removeprefix("%YAML 1.1\n")


class Pairs:
    """Makes pairs from the objects of charts."""

    def __init__(self, charts: Sequence[list[Object]]) -> None:
        self._by_kind: dict[str, list[tuple[Object, list[Object]]]] = defaultdict(list)
        for chart in charts:
            for item in chart:
                if item["kind"] != CRD:
                    self._by_kind[CUSTOM if _definition(item, chart) else item["kind"]].append((item, chart))

    def generate(self, seed: str, number: int) -> Pair:
        chance, name = Chance(seed, number), f"p{number}"
        edit = _weighted(chance, ROUTINE if chance.maybe(0.25) else SLIPS + RISKS)
        before, after = self._edited(chance, edit, name)
        old_way, way = chance.choices(list(_WAYS), list(_WAYS.values()), k=2)
        story = f"{edit.change.__name__} on {before[0]['kind']}, {way.name}"
        match chance.choices(("made", "undone", "new", "switched"), (70, 10, 12, 8))[0]:
            case "undone":
                return Pair(name, f"undoing {story}", commit_of(name, after, way), commit_of(name, before, way))
            case "new":
                return Pair(name, f"{story}, in a new Application", None, commit_of(name, after, way))
            case "switched":
                return Pair(
                    name, f"{story} after {old_way.name}", commit_of(name, before, old_way), commit_of(name, after, way)
                )
        return Pair(name, story, commit_of(name, before, way), commit_of(name, after, way))

    def _edited(self, chance: Chance, edit: Edit, name: str) -> tuple[list[Object], list[Object]]:
        for _ in range(1000):
            before = owned(self._objects(chance, edit.kinds), name)
            after = deepcopy(before)
            with suppress(DoesNotFit):
                edit.change(chance, after)
                if json.dumps(after) != json.dumps(before):
                    return before, after
        raise ValueError(f"the charts hold nothing for {edit.change.__name__}")

    def _objects(self, chance: Chance, kinds: Sequence[str]) -> list[Object]:
        """One of these kinds first, and some others of its chart."""
        present = [kind for kind in kinds or self._by_kind if kind in self._by_kind]
        if not present:
            raise ValueError(f"the charts hold none of: {', '.join(kinds)}")
        # Common kinds come up more often, but do not crowd the rare ones out.
        (kind,) = chance.choices(present, [len(self._by_kind[kind]) ** 0.5 for kind in present])
        first, chart = chance.choice(self._by_kind[kind])
        objects = [first, *filter(None, [_definition(first, chart)])]
        others = [item for item in chart if item is not first and item["kind"] != CRD and not _definition(item, chart)]
        return objects + chance.sample(others, min(len(others), chance.randint(0, _MOST_OBJECTS - len(objects))))


def _weighted(chance: Chance, edits: list[Edit]) -> Edit:
    return chance.choices(edits, [edit.weight for edit in edits])[0]


def _definition(item: Object, chart: list[Object]) -> Object | None:
    return next((other for other in chart if other["kind"] == CRD and defines(other, item)), None)


def owned(objects: list[Object], owner: str) -> list[Object]:
    """Copies that share no name or API group with those of another pair."""
    copies = deepcopy(objects)
    for item, copy in zip(objects, copies, strict=True):
        metadata = copy["metadata"]
        if "namespace" in metadata:
            metadata["namespace"] = owner
        if item["kind"] == CRD:
            copy["spec"]["group"] = f"{owner}.{item['spec']['group']}"
            metadata["name"] = f"{item['spec']['names']['plural']}.{copy['spec']['group']}"
        elif _definition(item, objects):
            copy["apiVersion"] = f"{owner}.{item['apiVersion']}"
        elif item["kind"] in CLUSTER_SCOPED:
            metadata["name"] = f"{owner}-{metadata['name']}"
    return copies


def commit_of(name: str, objects: list[Object], way: Way) -> Commit:
    metadata: Object = {"name": name, "namespace": "argocd"}
    if way.compare_options:
        metadata["annotations"] = {"argocd.argoproj.io/compare-options": way.compare_options}
    spec = {
        "project": "default",
        "destination": {"server": "https://kubernetes.default.svc", "namespace": name},
        "source": {"repoURL": REPO_URL, "targetRevision": "HEAD", "path": name},
        "syncPolicy": {"automated": {"prune": True}, "syncOptions": ["CreateNamespace=true", *way.of_application]},
    }
    application = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec}
    return Commit(application, [_with_options(item, way.of_objects) for item in objects])


def _with_options(item: Object, options: str | None) -> Object:
    metadata = item.get("metadata")
    if not options or not isinstance(metadata, dict) or not isinstance(metadata.get("annotations") or {}, dict):
        return item
    return item | {"metadata": metadata | {"annotations": (metadata.get("annotations") or {}) | {_OPTIONS: options}}}
