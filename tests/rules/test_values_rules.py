import pytest

from tests.builders import CONFIG_MAP, MARKED, REPO_URL, application, chart, write
from tests.command import found, report

CASES = [
    ("a: 1\nb:\n  c: 2\n d: 3\n", "error helm-rejects-file 4"),
    ("a: 1\nb: {{ .x }}\n", "note helm-rejects-file 2"),
    ("a: 1\nkind: Job\n", "note values-become-object 2"),
    ("a: 1\nkind: {b: c}\n", None),
    ("a: 1\n\n# next\n---\nb: 2\n", "warning later-documents-ignored 4"),
    ("---\n---\nb: 2\n", "warning later-documents-ignored 2"),
    ("a: 1\n...\n---\nb: 2\n", "warning later-documents-ignored 3"),
    ("a: 1\n---\na: 1\n", "note later-documents-ignored 2"),
    ("---\na: 1\n---\n# nothing\n", None),
    (" a: 1\nb: 2\n", "warning text-ignored 2"),
    ("a: 1\n...\nb: 2\n", "warning text-ignored 3"),
    ("{a: 1}\nb: 2\n", "warning text-ignored 2"),
    ("a: 1\n...\n# end\n", None),
    ("a:\n  b: 1\nc: 2\na:\n  d: 1\n", "warning duplicate-key 4"),
    ("a:\n- b: 1\n  b: 2\n", "warning duplicate-key 3"),
    ("a: 1\na: 1\n", "note duplicate-key 2"),
    ("a: {}\na: {b: 1}\n", "note duplicate-key 2"),
    ("a: &a {b: 1}\nc:\n  b: 2\n  <<: *a\n", "warning merge-overrides-key 4"),
    ("a: &a {b: 1}\nc:\n  <<: *a\n  b: 2\n", None),
    ("a: &a {b: 1}\nc:\n  b: 1\n  <<: *a\n", None),
    ("a:\n  on: 1\n", "warning key-read-as-boolean 2"),
    ("a:\n  'on': 1\n  true: 2\n  b: on\n", None),
    ("a:\n\xa0\xa0b: 1\n", "warning invisible-in-key 2"),
    ("a: 1\nb\u200b: 1\n", "warning invisible-in-key 2"),
    ("a\xa0b: 1\xa0\n", None),
    ("image:\n  tag: 1.10\n", "warning number-changes 2"),
    ("image:\n  tag: 20240101\n", "warning number-changes 2"),
    ("build: 1234e56\n", "warning number-changes 1"),
    ("awsAccountId: 123456789012\n", "warning number-changes 1"),
    ("a: &a 1.10\nb: *a\n", "note number-changes 1"),
    ("defaultMode: 0644\n", "note number-changes 1"),
    ("groupId: 1000660000\n", "note number-changes 1"),
    ("image:\n  tag: '1.10'\n  version: 1.2\n", None),
]
SAVED = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "no final newline": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("text", "expected"), CASES)
def test_a_few_lines_give_the_finding_on_its_line(tmp_path, text, expected, saved):
    write(tmp_path, {"values.yaml": SAVED[saved](text)})
    assert [line.replace("values.yaml:", "") for line in found(tmp_path)] == [expected] * bool(expected)


def test_helm_4_reads_later_documents_and_loses_a_last_line_that_fills_its_buffer(tmp_path):
    write(tmp_path, {"values.yaml": "a: 1\n---\nb: 2\nc: " + "x" * 4093})
    assert found(tmp_path, "--argocd", "3.5") == ["warning text-ignored values.yaml:4"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [("# The image\nimage: nginx\ntag: stable\n", ["warning second-byte-order-mark values.yaml:1"]), ("a: 1\n", [])],
)
def test_a_second_mark_is_reported_where_it_changes_the_values(tmp_path, text, expected, encoding):
    (tmp_path / "values.yaml").write_bytes(f"\ufeff\ufeff{text}".encode(encoding))
    assert found(tmp_path) == expected


def test_the_chart_loader_takes_one_of_two_marks(tmp_path):
    assert found(write(tmp_path, chart("", "\ufeff\ufeff# The image\nimage: nginx\ntag: stable\n"))) == []


def test_a_password_is_not_repeated_in_the_message(tmp_path):
    write(tmp_path, {"values.yaml": "password: 12345678\n"})
    assert "345" not in report(tmp_path)["findings"][0]["message"]


def test_inline_values_are_checked_on_the_lines_of_the_application(tmp_path):
    source = "path: chart\nhelm:\n  values: |\n    a: 1\n    a: 2"
    write(tmp_path, {"app.yaml": application(source), **chart("")})
    assert "warning duplicate-key app.yaml:16" in found(tmp_path)


class TestSeverityFollowsEvidence:
    def test_named(self, tmp_path):
        path = write(tmp_path, {"prod.yaml": MARKED}) / "prod.yaml"
        assert found(path) == [f"error values-read-as-manifest {path}:5"]

    def test_no_application_in_sight(self, tmp_path):
        names = ("chart/values.yaml", "chart/ci/ha-values.yaml", "examples/values.yaml")
        write(tmp_path, dict.fromkeys(names, MARKED) | {"chart/Chart.yaml": "name: demo\n"})
        assert sorted(found(tmp_path)) == [
            "note values-read-as-manifest chart/ci/ha-values.yaml:5",
            "note values-read-as-manifest examples/values.yaml:5",
            "warning values-read-as-manifest chart/values.yaml:5",
        ]

    def test_read_by_a_directory_source_under_any_name(self, tmp_path):
        write(tmp_path, {"app.yaml": application("path: env"), "env/prod.yaml": MARKED})
        (finding,) = report(tmp_path, "--repo-url", REPO_URL)["findings"]
        assert (finding["severity"], finding["lines"], finding["application"]) == ("error", [2, 4, 5], "demo")
        assert [(place["path"], place["line"]) for place in finding["related"]] == [("app.yaml", 12)]

    @pytest.mark.real
    @pytest.mark.usefixtures("helm_on_path")
    def test_used_only_as_helm_values(self, tmp_path):
        app = application("path: chart\nhelm:\n  valueFiles: [../env/values.yaml]")
        write(tmp_path, {"app.yaml": app, "env/values.yaml": MARKED, **chart(CONFIG_MAP, MARKED)})
        assert not [line for line in found(tmp_path) if "values-read-as-manifest" in line]

    def test_used_through_a_ref_by_a_chart_that_cannot_be_fetched(self, tmp_path):
        sources = (
            "  sources:\n  - {repoURL: 'https://charts.example.com', chart: a, targetRevision: 1.0.0,"
            " helm: {valueFiles: [$v/env/values.yaml]}}\n"
            f"  - {{repoURL: '{REPO_URL}', ref: v, path: env}}\n"
        )
        write(tmp_path, {"app.yaml": application("").partition("  source:")[0] + sources, "env/values.yaml": "a: 1\n"})
        assert found(tmp_path, "--offline", "--repo-url", REPO_URL) == []

    def test_deployed_repository_that_does_not_reach_it(self, tmp_path):
        write(tmp_path, {"app.yaml": application("path: env"), "env/a.yaml": CONFIG_MAP, "old/values.yaml": MARKED})
        assert found(tmp_path) == ["note values-read-as-manifest old/values.yaml:5"]


def test_a_broken_manifest_is_never_hidden_by_respelling(tmp_path):
    broken = "apiVersion: v1\nKind: RoleBinding\nmetadata:\n  name: a\nroleRef:\n  kind: Role\n"
    write(tmp_path, {"app.yaml": application("path: env"), "env/binding.yaml": broken})
    (finding,) = report(tmp_path)["findings"]
    assert (finding["rule"], finding["line"], finding["fixable"]) == ("argocd-rejects-file", 2, False)


@pytest.mark.parametrize(("release", "field"), [("2.12.3", "labels"), ("3.4.3", "annotations")])
def test_a_named_manifest_gets_no_rule_on_values(tmp_path, release, field):
    path = write(tmp_path, {"a.yaml": f"{CONFIG_MAP}  {field}:\n    port: 90\n---\n{CONFIG_MAP}"}) / "a.yaml"
    assert found(path, "--argocd", release) == [f"error argocd-rejects-file {path}:6"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("```yaml\na: 1\n```\n", "Markdown fence"),
        ("a:\n  b: 1\n  c:\xa0x\n  d: 1\n", "U+00A0"),
        ("a:\n\tb: 1\n", "not tabs"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n", "merge conflict"),
    ],
)
def test_a_syntax_error_comes_with_advice_on_its_likely_cause(tmp_path, text, advice):
    assert advice in report(write(tmp_path, {"values.yaml": text}))["findings"][0]["fix"]
