"""Edits of every day, most of which sync."""

import base64

from tests.differential.syncs.charts import POD_OWNERS
from tests.differential.syncs.edits import (
    Edits,
    append,
    below,
    pod_template,
    some_container,
    some_place,
)

ROUTINE = Edits()


@ROUTINE.add(*POD_OWNERS, weight=2)
def new_image(chance, objects):
    some_container(chance, objects[0])["image"] = f"example.com/app:{chance.randint(1, 9)}.0.0"


@ROUTINE.add("Deployment", "StatefulSet")
def new_replicas(chance, objects):
    objects[0]["spec"]["replicas"] = chance.choice((0, 3, 5))


@ROUTINE.add(weight=2)
def new_label_or_annotation(chance, objects):
    below(objects[0], "metadata", chance.choice(("labels", "annotations")))["example.com/team"] = "shop"


@ROUTINE.add(*POD_OWNERS)
def new_variable(chance, objects):
    append(some_container(chance, objects[0]), "env", {"name": "FEATURE", "value": chance.choice(("on", "1", ""))})


@ROUTINE.add(*POD_OWNERS)
def new_placement(chance, objects):
    pod = pod_template(objects[0])["spec"]
    append(pod, "tolerations", {"key": "spot", "operator": "Exists"})
    below(pod, "nodeSelector")["pool"] = chance.choice(("blue", "green"))


@ROUTINE.add("ConfigMap", "Secret")
def new_key(chance, objects):
    below(objects[0], "data")["greeting"] = base64.b64encode(chance.randbytes(6)).decode()


@ROUTINE.add()
def reordered_list(chance, objects):
    some_place(chance, objects[0], lambda place: isinstance(place.value, list) and len(place.value) > 1).value.reverse()


@ROUTINE.add()
def new_object(chance, objects):
    name = f"extra-{chance.randint(0, 999)}"
    objects.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": "b"}})
