import pytest

from tests.builders import CONFIG_MAP, MARKED, application, write
from tests.command import found, preflight, report

CONFIG = ".preflight.toml"


@pytest.mark.parametrize("text", ['argocd = "2.12.3"\n', '\ufeff# é\r\nversion = 1\r\nargocd = "v2.12.3"'])
def test_it_holds_for_folders_and_files_below_it_and_flags_win(tmp_path, text):
    write(tmp_path, {CONFIG: text, "a/values.yaml": ""})
    assert {report(tmp_path / target)["argocd"] for target in ("", "a", "a/values.yaml")} == {"2.12.3"}
    assert report(tmp_path, "--argocd", "3.1.9")["argocd"] == "3.1.9"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\nkube_version = "1.30"', f"{CONFIG}:2: unknown key 'kube_version'; did you mean kube-version?"),
        ('argocd_version = "3.1"', "did you mean argocd?"),
        ('excludes = ["a"]', "did you mean exclude?"),
        ("argocd = 2.10", "argocd: must be a string, in quotes"),
        ('argocd = "1.0"', "unknown Argo CD release"),
        ('tracking = "labels"', "did you mean label?"),
        ('[severity]\nduplicate-keys = "off"', "did you mean duplicate-key?"),
        ('[severity]\nduplicate-key = "warn"', "did you mean warning?"),
        ("roots = [1]", "list of strings"),
        ("[generator-samples]\nplugins = []", "did you mean plugin?"),
        ("version = 2\nnew = 1", "format version 1"),
        ("argocd: 3.4", "not valid TOML"),
        ('roots = ["../app.yaml"]', "leads outside the repository"),
        ('baseline = "/etc/passwd"', "leads outside the repository"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(tmp_path, text, cause):
    code, out, err = preflight("check", write(tmp_path, {CONFIG: text, "values.yaml": ""}))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_config_that_is_a_link_to_outside_is_not_read(tmp_path):
    write(tmp_path, {"private.toml": "hunter2 = 1", "repo/values.yaml": ""})
    (tmp_path / "repo" / CONFIG).symlink_to("../private.toml")
    assert "leads outside" in preflight("check", tmp_path / "repo").err


@pytest.mark.parametrize(
    ("pattern", "left"),
    [("old", ["b", "c"]), ("a/old/", ["b", "c"]), ("/old", ["a/old", "b", "c"]), ("{b,c}/*.yaml", ["a/old"])],
)
def test_exclude(tmp_path, pattern, left):
    write(tmp_path, {CONFIG: f'exclude = ["{pattern}"]', **{f"{name}/values.yaml": "" for name in ("a/old", "b", "c")}})
    assert [file["path"] for file in report(tmp_path)["files"]] == [f"{name}/values.yaml" for name in left]


def test_exclude_does_not_hide_why_an_application_fails(tmp_path):
    write(tmp_path, {CONFIG: 'exclude = ["env"]', "app.yaml": application("path: env"), "env/values.yaml": MARKED})
    assert found(tmp_path) == ["error values-read-as-manifest env/values.yaml:5"]


def test_severities(tmp_path):
    config = '[severity]\nvalues-read-as-manifest = "error"\nduplicate-key = "off"\n'
    write(tmp_path, {CONFIG: config, "values.yaml": f"{MARKED}a: 1\na: 2\n"})
    assert found(tmp_path) == ["error values-read-as-manifest values.yaml:5"]


def test_roots_and_tracking(tmp_path):
    apps = {f"{name}.yaml": application("path: env", name=name) for name in ("one", "two")}
    config = 'roots = ["two.yaml"]\ntracking = "label"\n'
    write(tmp_path, {"elsewhere.toml": config, "env/a.yaml": f"{CONFIG_MAP}  labels: {{a: 1}}\n", **apps})
    result = report(tmp_path, "--config", tmp_path / "elsewhere.toml")
    assert [(app["name"], app["status"]) for app in result["applications"]] == [("two", "fails")]
