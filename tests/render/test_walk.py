import pytest

from preflight.discover import search
from preflight.files.tree import Tree
from preflight.jobs.check.run import check
from preflight.model import limits
from preflight.model.results import Status
from preflight.settings.options import Options
from tests.builders import REPO_URL, application, application_set, chart, config_map, write
from tests.render.walking import names, place, rendered, walk

LEAF = {"leaf/x.yaml": config_map("x")}
MAKER = chart(folder="maker", values="name: made") | {
    "maker/templates/app.yaml": application(name="{{ .Values.name }}", path="leaf")
}


def lineage(estate):
    parents = (item.application.parent for item in estate.applications.values())
    return sorted(
        (item.application.name, p.name if p else "")
        for item, p in zip(estate.applications.values(), parents, strict=True)
    )


def errors(estate):
    return [str(error) for _, error in estate.errors]


def test_a_committed_child_is_met_once_below_its_parent(tmp_path):
    files = {"z/root.yaml": application(name="root", path="b"), "b/x.yaml": application(name="middle", path="a")}
    estate = walk(write(tmp_path, files | LEAF | {"a/x.yaml": application(name="child", path="leaf")})).run()
    assert lineage(estate) == [("child", "middle"), ("middle", "root"), ("root", "")]


def test_cycles_end(tmp_path):
    files = {"a/b.yaml": application(name="b", path="b"), "b/a.yaml": application(name="a", path="a")}
    estate = walk(write(tmp_path, files | {"own/self.yaml": application(name="self", path="own")})).run()
    assert [name for name, _ in lineage(estate)] == ["a", "b", "self"]


def test_the_children_of_a_failing_parent_are_still_checked(tmp_path):
    files = {
        "root.yaml": application(name="root", path="a"),
        "a/x.yaml": application(name="child", path="leaf"),
        "a/y.json": "[",
    }
    results = rendered(tmp_path, files | LEAF)
    assert (results["root"].status, results["child"].status) == (Status.FAILS, Status.OK)


def test_named_roots_are_the_only_roots(tmp_path):
    files = {"a.yaml": application(name="a", path="leaf"), "b.yaml": application(name="b", path="leaf")}
    walker = walk(write(tmp_path, files | LEAF))
    estate = walker.run([walker.tree.read("b.yaml"), walker.tree.read("leaf/x.yaml")])
    assert lineage(estate) == [("b", "")]
    assert errors(estate) == ["leaf/x.yaml: holds no Application or ApplicationSet"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_discovery_reads_files_as_people_save_them(tmp_path, encoding):
    text = "# é\n" + application(name="a", path="leaf").replace("kind: Application", "kind: 'Application' # x")
    other = application(name="b", path="leaf").replace("argoproj.io/v1alpha1", "app.k8s.io/v1beta1")
    files = {"a.yml": f"{text}---\n{other}".replace("\n", "\r\n").encode(encoding)}
    assert list(rendered(tmp_path, files | LEAF)) == ["a"]


def test_an_application_that_is_not_yaml_is_not_passed_over(tmp_path):
    files = {
        "a.yaml": application(name="a", path="leaf").replace("spec:", " spec:") + "# uses ${TOKEN}\n",
        "b.yaml": "{% if x %}\n" + application(name="b", path="leaf"),
    }
    results = rendered(tmp_path, files | LEAF)
    assert place(results["a"].failure.location) == "a.yaml:5"
    assert "is a template" in results["b"].gap.message


@pytest.mark.parametrize("blank", ["${folder}", "$FOLDER", "{{ folder }}", "<your folder>"])
def test_a_template_for_another_tool_is_unchecked_unless_it_is_named(tmp_path, blank):
    walker = walk(write(tmp_path, {"a.yaml": application(name="a", path=blank)}))
    assert "a.yaml:12 is a template" in next(iter(walker.run().applications.values())).gap.message
    [named] = walker.run([walker.tree.read("a.yaml")]).applications.values()
    assert named.failure


@pytest.mark.parametrize(("kind", "value"), [("Application", "b: c"), ("ApplicationSet", "{{ .name }}")])
def test_one_that_is_not_yaml_gets_one_finding(tmp_path, kind, value):
    text = f"apiVersion: argoproj.io/v1alpha1\nkind: {kind}\nmetadata:\n  name: a\nspec:\n  a: {value}\n"
    result = check([str(write(tmp_path, {"a.yaml": text}))], Options(offline=True))
    assert [(finding.severity, finding.line) for finding in result.findings] == [("error", 6)]
    assert [(item.kind, item.status) for item in result.applications] == [(kind, "fails")]


def test_a_submodule_that_is_not_checked_out(tmp_path):
    (tmp_path / "vendor/lib").mkdir(parents=True)
    files = {".gitmodules": '[submodule "lib"]\n\tpath = vendor/lib\n'} | LEAF
    files |= {"a.yaml": application(name="a", path="vendor/lib/x"), "b.yaml": application(name="b", path="leaf")}
    results = rendered(tmp_path, files)
    assert (results["a"].failure, results["b"].status) == (None, Status.OK)
    assert "git submodule update" in results["a"].gap.message


def test_plugins_are_unchecked(tmp_path):
    result = rendered(tmp_path, LEAF | {"a.yaml": application(name="a", path="leaf", plugin={"name": "x"})})["a"]
    assert "run it with --plugin" in result.gap.message


def test_too_many_applications(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "APPLICATIONS", 3)
    estate = walk(write(tmp_path, LEAF | {f"{n}.yaml": application(name=n, path="leaf") for n in "abcde"})).run()
    assert len(estate.applications.values()) == 3
    assert errors(estate) == ["more Applications than the limit of 3; the rest are not checked"]


def test_a_chart_that_makes_applications_is_named(tmp_path):
    tree = Tree(write(tmp_path, MAKER | chart(folder="plain")))
    assert (search.application_files(tree), search.likely_root_charts(tree)) == ([], ["maker"])
    assert "maker was not taken for a root" in check([str(tmp_path)], Options(offline=True)).notices[-1]


def test_a_folder_with_no_remote_is_recognised_by_the_paths_of_a_git_generator(tmp_path):
    generator = {"git": {"repoURL": REPO_URL, "revision": "main", "directories": [{"path": "apps/*"}]}}
    files = {"set.yaml": application_set("all", generator, "{{path.basename}}", path="{{path}}")}
    write(tmp_path, files | {"apps/web/a.yaml": config_map()})
    result = check([str(tmp_path)], Options(offline=True, stage="render"))
    assert [(one.name, one.status) for one in result.applications] == [("web", Status.OK)]


def test_an_applicationset_that_lacks_parameters_is_checked_as_far_as_it_goes(tmp_path):
    def generated(name, path):
        generator = {"clusters": {"selector": {"matchLabels": {"a": "b"}}}}
        return application_set(name, generator, name + "-{{name}}", path=path)

    paths = {"a": "leaf", "b": "gone", "c": "{{name}}"}
    results = rendered(tmp_path, LEAF | {f"{name}.yaml": generated(name, path) for name, path in paths.items()})
    assert [result.status for result in results.values()] == [Status.UNCHECKED, Status.FAILS, Status.UNCHECKED]


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
class TestThroughTools:
    def test_helm_and_kustomize(self, tmp_path):
        files = (
            MAKER
            | LEAF
            | {
                "root.yaml": application(name="root", path="k"),
                "k/kustomization.yaml": "resources: [app.yaml]\nnamePrefix: prod-",
                "k/app.yaml": application(name="maker", path="maker"),
            }
        )
        estate = walk(write(tmp_path, files)).run()
        assert lineage(estate) == [("made", "prod-maker"), ("prod-maker", "root"), ("root", "")]
        places = [place(item.application.sources[0].get("path").location()) for item in estate.applications.values()]
        assert places == ["root.yaml:12", "k/app.yaml:12", "maker/templates/app.yaml:12"]
        assert [*estate.applications.values()][1].application.sources[0].file.local == tmp_path / "k/app.yaml"
        assert estate.notices == ()

    def test_roots_are_what_their_overlays_make_of_them(self, tmp_path):
        patch = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec: {source: {path: leaf}}"
        files = {
            "base/kustomization.yaml": "resources: [a.yaml]",
            "base/a.yaml": application(name="a", path="REPLACED"),
            "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]",
            "prod/patch.yaml": patch,
        }
        estate = walk(write(tmp_path, files | LEAF)).run()
        assert [names(item) for item in estate.applications.values()] == [["x"]]
        runs = [walk(tmp_path).run(changed={path}) for path in ("leaf/x.yaml", "README.md")]
        assert [(len(run.declared), len(run.applications)) for run in runs] == [(1, 1), (1, 0)]
        (tmp_path / "prod/patch.yaml").write_text(patch.replace("name: a", "name: b"))
        assert (
            "the kustomization in prod cannot be built"
            in next(iter(walk(tmp_path).run().applications.values())).gap.message
        )

    def test_a_chart_that_renders_itself_anew_stops_at_the_limit(self, tmp_path, monkeypatch):
        monkeypatch.setattr(limits, "APPLICATION_DEPTH", 4)
        files = chart() | {
            "chart/templates/app.yaml": application(name="{{ .Release.Name }}x", path="chart"),
            "root.yaml": application(name="x", path="chart"),
        }
        estate = walk(write(tmp_path, files)).run()
        assert len(estate.applications.values()) == 4
        assert "nested deeper than the limit of 4" in errors(estate)[0]

    @pytest.mark.parametrize(
        ("changed", "expected"),
        [
            ("README.md", []),
            ("env/a.yaml", ["a"]),
            ("chart/templates/new.yaml", ["a", "b"]),
            ("leaf/x.yaml", ["made"]),
            ("base/x.yaml", ["k"]),
        ],
    )
    def test_a_change_leaves_out_what_it_cannot_affect(self, tmp_path, changed, expected):
        files = (
            MAKER
            | LEAF
            | chart()
            | {
                "root.yaml": application(name="root", path="apps"),
                "apps/a.yaml": application(name="a", path="chart", helm={"valueFiles": ["../env/*.yaml"]}),
                "apps/b.yaml": application(name="b", path="chart"),
                "apps/k.yaml": application(name="k", path="k"),
                "apps/maker.yaml": application(name="maker", path="maker"),
                "env/a.yaml": "a: 1",
                "k/kustomization.yaml": "resources: [../base]",
                "base/kustomization.yaml": "resources: [x.yaml]",
                "base/x.yaml": config_map("x"),
            }
        )
        estate = walk(write(tmp_path, files)).run(changed={changed})
        assert [name for name, _ in lineage(estate)] == sorted([*expected, "maker", "root"])
        assert len(estate.declared) - len(estate.applications.values()) == 4 - len(expected)
