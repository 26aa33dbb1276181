"""No format shows a Secret's value, in any spelling."""

import base64
import hashlib
import json

import pytest

from preflight.report.diff.formats import FORMATS
from tests.builders import application, manifest
from tests.diff.repositories import CHART

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

OLD, NEW = "swordfish", "marzipan"
ROOT = {"root.yaml": application("path: apps", name="root")}


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def assert_hidden(repository, *shown):
    spellings = [
        spell(it) for it in (OLD, NEW) for spell in (str, encoded, lambda it: hashlib.sha256(it.encode()).hexdigest())
    ]
    for format in FORMATS:
        report = repository.report(format)
        assert [it for it in spellings if it in report] == [], format
        assert [it for it in shown if it not in report] == [], format


def secret_files(value):
    earlier = json.dumps({"data": {"a": encoded(value)}})
    applied = f"  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{earlier}'\n"
    return {
        "env/secret.yaml": manifest(
            "Secret", "db", f"{applied}data:\n  login: {encoded(value)}\nstringData: {{b: {value}}}\n"
        ),
        "env/copy.yaml": manifest("ConfigMap", "copy", f"data:\n  url: postgres://app:{value}@db\n"),
    }


def test_only_the_key_of_a_changed_value_is_named(repository):
    repository.start({"apps/shop.yaml": application("path: env", name="shop")}, secret_files(OLD)).write(
        secret_files(NEW)
    )
    assert_hidden(repository, "data.login")
    field = repository.fields()["shop Secret/db data.login"]
    assert (field["before"], field["after"], field["hidden"]) == ("(hidden)", "(hidden, changed)", True)
    assert field["cause"] == {"path": "env/secret.yaml", "line": 8}


def test_an_added_and_a_removed_secret(repository):
    repository.start({"apps/shop.yaml": application("path: env", name="shop")}, secret_files(OLD))
    repository.write({name: text.replace("name: ", "name: new-") for name, text in secret_files(NEW).items()})
    assert_hidden(repository, "new-db")


INLINE = {
    "values": "values: |\n    tag: TAG\n    word: WORD",
    "flow": "values: '{tag: TAG, word: WORD}'",
    "block": "values: |\n    tag: TAG\n    word: |-\n      WORD",
    "object": "valuesObject: {tag: TAG, word: WORD}",
    "parameters": "parameters: [{name: tag, value: TAG}, {name: word, value: WORD}]",
}
USES = ["{{ .Values.word }}", "db://app:{{ .Values.word }}@db", "{{ .Values.word | sha256sum }}"]


def shop(inline, word, tag):
    return {
        "apps/shop.yaml": application(
            f"path: chart\nhelm:\n  {inline}".replace("WORD", word).replace("TAG", tag), name="shop"
        )
    }


def chart_with(use):
    checksum = "  annotations:\n    checksum/word: {{ .Values.word | sha256sum }}\n"
    return CHART | {"chart/templates/secret.yaml": manifest("Secret", "db", f"{checksum}stringData:\n  login: {use}\n")}


@pytest.mark.parametrize(("inline", "use"), [*((it, USES[0]) for it in INLINE), *(("object", it) for it in USES[1:])])
def test_a_value_in_the_application_that_feeds_a_secret(repository, inline, use):
    repository.start(ROOT, chart_with(use), shop(INLINE[inline], OLD, "v1")).write(shop(INLINE[inline], NEW, "v2"))
    assert_hidden(repository, "stringData.login", "example.com/web:v2")


def test_one_that_stays_as_it_is_beside_a_changed_line(repository):
    repository.start(ROOT, chart_with(USES[0]), shop(INLINE["values"], OLD, "v1")).write(
        shop(INLINE["values"], OLD, "v2")
    )
    assert_hidden(repository, "tag: v2")


def test_where_the_chart_cannot_be_had_any_value_may_feed_one(repository):
    def remote(word, tag):
        text = shop(INLINE["object"], word, tag)["apps/shop.yaml"].replace(
            "path: chart", "chart: web\n    targetRevision: 1.0.0"
        )
        return {"apps/shop.yaml": text.replace("git.example.com/team/deploy.git", "charts.example.com")}

    repository.start(ROOT, remote(OLD, "v1")).write(remote(NEW, "v2"))
    assert_hidden(repository, "valuesObject.word", "v2")


def test_the_line_of_the_cause_is_not_quoted(repository):
    values = {"chart/values.yaml": f"{{replicas: 2, tag: v1, word: {OLD}}}\n"}
    repository.start(chart_with(USES[0]), values, {"apps/shop.yaml": application("path: chart", name="shop")})
    repository.write({"chart/values.yaml": f"{{replicas: 3, tag: v1, word: {NEW}}}\n"})
    assert_hidden(repository, "chart/values.yaml")


@pytest.mark.parametrize("key", ["word", "password"])
def test_nor_does_the_error_of_a_side_that_fails(repository, key):
    values = {"chart/values.yaml": f"replicas: 2\ntag: v1\nword: {OLD}\n"}
    repository.start(chart_with(USES[0]), values, {"apps/shop.yaml": application("path: chart", name="shop")})
    repository.write({"chart/values.yaml": f"replicas: 2\ntag: v1\n{key}: *{NEW}\n"})
    assert_hidden(repository, "unknown anchor")
