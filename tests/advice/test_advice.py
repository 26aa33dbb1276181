"""Following a finding's fix removes the finding, and changes only what it should. `--fix` writes that same edit."""

import codecs
import json
from importlib import import_module

import pytest
from ruamel.yaml import YAML

from preflight.rules.registry import all_rules
from tests.advice.proof import ADDED, GONE
from tests.builders import REPO_URL, write
from tests.command import preflight
from tests.servers.content import GitRepository

MODULES = ("applications", "applicationsets", "helm", "objects", "sync", "values", "workflows")
PROOFS = [proof for name in MODULES for proof in import_module(f"tests.advice.{name}").PROOFS]
WITHOUT_A_FIX = {"kustomize-generator-not-run"}
FLAGS = ("--offline", "--repo-url", REPO_URL)


def findings(folder, proof, *more):
    is_on_the_sync = all_rules()[proof.rule].group in ("sync", "change")
    flags = [*FLAGS, "--stage", "sync" if is_on_the_sync else "render", "--format", "json", *proof.flags, *more]
    outcome = preflight("check", folder, *flags, *(("--since", "HEAD") if proof.base is not None else ()))
    assert outcome.code < 2, outcome.err
    return outcome.json["findings"]


def rendered(folder, proof):
    """The fields of each object of each Application that renders."""
    release = proof.flags[:2] if proof.flags[:1] == ("--argocd",) else ()
    documents = YAML(typ="safe").load_all(preflight("render", "--all", folder, *FLAGS, *release).out)
    return {f"{one['kind']}/{one.get('metadata', {}).get('name')}": dict(fields(one, "")) for one in documents}


def fields(value, path):
    if path == ".data.values":
        value = json.loads(value)
    if isinstance(value, dict | list) and value:
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(item, f"{path}.{step}")
    else:
        yield path[1:], value


def changes(before, after, asked):
    """Of an object that is added, only the fields that were `asked` about."""
    found = dict.fromkeys(before.keys() - after.keys(), GONE) | dict.fromkeys(after.keys() - before.keys(), ADDED)
    for name, new in after.items():
        old = before.get(name, new)
        for path in old.keys() | new.keys():
            if repr(old.get(path, GONE)) != repr(new.get(path, GONE)) or (
                name not in before and f"{name} {path}" in asked
            ):
                found[f"{name} {path}"] = new.get(path, GONE)
    return found


def as_on_windows(files):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    # Argo CD refuses a byte order mark in JSON.
    return {path: text if not text or path.endswith(".json") else saved(text) for path, text in files.items()}


@pytest.mark.real
@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.rule)
def test_the_fix_mends_the_fault_and_changes_nothing_else(proof, tmp_path, request):
    request.getfixturevalue("one_api_server" if all_rules()[proof.rule].group in ("sync", "change") else "helm_on_path")
    if proof.base is not None:
        GitRepository(write(tmp_path, proof.before | proof.base)).commit({})
        write(tmp_path, dict.fromkeys(proof.base))
    found = findings(write(tmp_path, proof.before), proof)
    assert [one["rule"] for one in found] == [proof.rule], found
    assert proof.advice in found[0]["fix"]
    before = rendered(tmp_path, proof)

    assert findings(write(tmp_path, proof.after), proof) == []
    assert changes(before, rendered(tmp_path, proof), proof.then) == proof.then

    if found[0]["fixable"]:
        findings(write(tmp_path, as_on_windows(proof.before)), proof, "--fix", "--notes")
        wanted = {path: data for path, data in as_on_windows(proof.after).items() if isinstance(data, bytes)}
        assert {path: (tmp_path / path).read_bytes() for path in wanted} == wanted


def test_every_rule_has_a_proof():
    """A new rule needs a `Proof` in this folder."""
    assert all_rules().keys() - {proof.rule for proof in PROOFS} == WITHOUT_A_FIX
