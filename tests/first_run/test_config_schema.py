"""The published schema and the reader of the config take the same files."""

import tomllib

import pytest
from jsonschema import Draft202012Validator

from preflight.argocd.plugins import RendersAs
from preflight.argocd.releases import Tracking
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Severity
from preflight.settings.config import Config, Root, parse_config
from tests.command import preflight

OWN_VALUES = {
    "version": ["2"],
    "argocd": ['"3.4"', '"v2.12.3"'],
    "kube-version": ['"1.33"', '"v1.30.0-eks"'],
    "tracking": [f'"{one}"' for one in Tracking],
    "plugins": [f'{{ a = "{one}" }}' for one in (*RendersAs, "sh")],
    "severity": [f'{{ duplicate-key = "{one}" }}' for one in (*Severity, "off", "loud")],
    "root": [
        '{ path = "a", value-files = "b", values = { c = 1 }, name = "d", namespace = "e" }',
        '[{ path = "a" }, { path = "b" }]',
        '{ path = "a", other = 1 }',
    ],
    "generator-samples": ['{ "set/plugin" = [{ a = 1 }] }', "{ git = [] }", "{ plugin = [1] }"],
    "diff-fold": ['[{ application = "a", kind = "b", name = "c", path = "d" }]', '[{ other = "a" }]', "[{}]"],
    "environments": ["{ a = {} }", '{ "a b" = {} }', "{ a = { other = 1 } }"],
}
ANY_VALUES = ['"a"', '["a"]', "[]", "[1]", "1", "false", "{}", "{ a = 1 }"]


@pytest.fixture(scope="module")
def schema():
    published = preflight("init", "--schema").json
    Draft202012Validator.check_schema(published)
    return published


def keys(fields):
    return sorted(name.replace("_", "-") for name in fields)


def is_read(text):
    try:
        return parse_config(SourceFile("config", text.encode())) is not None
    except PreflightError:
        return False


def test_they_know_the_same_keys(schema):
    assert sorted(schema["properties"]) == keys(Config._fields)
    assert sorted(schema["$defs"]["root"]["properties"]) == keys(Root._fields)


@pytest.mark.parametrize("key", keys(Config._fields))
def test_they_agree_on_each_value_at_the_top_and_in_an_environment(schema, key):
    values = [*ANY_VALUES, *OWN_VALUES.get(key, ())]
    texts = [f"{table}{key} = {value}\n" for table in ("", "[environments.a]\n") for value in values]
    verdicts = {text: is_read(text) for text in texts}
    assert {text: Draft202012Validator(schema).is_valid(tomllib.loads(text)) for text in texts} == verdicts
    assert set(verdicts.values()) == {True, False}
