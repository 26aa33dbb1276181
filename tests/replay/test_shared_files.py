"""Both readers against every verdict that the real tools gave on the files in ../shared."""

import base64
import json
import re

import pytest

from preflight.argocd.releases import find_release
from preflight.argocd.repo_server.verdicts import argocd_verdict
from preflight.helm.values import read_values
from preflight.model.files import SourceFile

pytestmark = [pytest.mark.shared, pytest.mark.slow]


def records(shared, name):
    return [json.loads(line) for line in (shared / "verdicts" / name).read_text().split("\n") if line]


def source(record):
    data = record["text"].encode() if "text" in record else base64.b64decode(record["base64"])
    return SourceFile(record.get("file", "values.yaml"), data)


def canonical(value):
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    return ("number", float(value)) if type(value) in (int, float) else value


def same_error(ours, theirs):
    """Ours has dots where the real error quotes the file."""
    return re.search(".*".join(map(re.escape, ours.split("..."))) + "$", theirs, re.DOTALL) is not None


def test_helm_values(shared):
    wrong = []
    for record in records(shared, "helm-values.jsonl"):
        for version, real in record["helm"].items():
            reading = read_values(source(record), int(version[0]))
            if reading.error:
                agrees = not real["ok"] and (version == "3.14.4" or same_error(str(reading.error), real["error"]))
            else:
                agrees = real["ok"] and canonical(reading.values.plain()) == canonical(real["values"])
            if not agrees:
                wrong.append((record["name"], version, str(reading.error), real.get("error")))
    assert wrong == []


def test_helm_values_as_chart_defaults(shared):
    compared = [
        (record["name"], version, real["ok"], read_values(source(record), int(version[0]), True).error is None)
        for record in records(shared, "helm-values.jsonl")
        for version, real in record.get("helm_as_chart_default", {}).items()
    ]
    assert compared
    assert [row for row in compared if row[2] != row[3]] == []


def test_argocd_files(shared):
    wrong = []
    for record in records(shared, "argocd-files.jsonl"):
        for version, real in record["argocd"].items():
            ours = argocd_verdict(source(record), find_release(version))
            same_detail = (
                ours.objects == real.get("objects") if ours.ok else same_error(ours.error, real.get("error", ""))
            )
            if ours.ok != real["ok"] or not same_detail:
                wrong.append((record["name"], version, ours, real))
    assert wrong == []


def test_real_values(shared):
    wrong = []
    for record in records(shared, "real-values.jsonl"):
        file = SourceFile(record["file"], (shared / record["file"]).read_bytes())
        if (read_values(file, 3).error is None) != record["helm"]["3.19.0"]["ok"]:
            wrong.append((record["file"], "helm"))
        for version, real in record["argocd"].items():
            ours = argocd_verdict(file, find_release(version))
            same_start = real.get("error", "").startswith((ours.error or "").split("...")[0][:150])
            if (ours.ok, ours.objects) != (real["ok"], real.get("objects")) or not same_start:
                wrong.append((record["file"], version, ours))
    assert wrong == []
