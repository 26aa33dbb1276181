"""Which chart or commit a revision means, by preflight and by a real repo-server on the same loopback servers."""

import json

import pytest
from ruamel.yaml import YAML

from tests.builders import REPO_URL, chart_yaml, write
from tests.command import preflight
from tests.harness.repo_server import Cluster, RepoServer
from tests.servers.content import GitRepository, index, tarball
from tests.servers.registry import push, registry, with_tls
from tests.servers.web import WebServer

pytestmark = pytest.mark.real

TEMPLATE = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {picked: '%s'}\n"
PUBLISHED = {"web": ["1.2.0", "1.2.3", "1.5.0-rc.1", "2.0.0+up1"], "vee": ["v1.2.3"], "early": ["1.5.0-rc.1"]}
MIXED = ">=1.0.0-0 <2.0.0"
# Who asks, where, for which chart and version; then what 2.12.3 and 3.4.3 pick. None fails.
CASES = [
    ("chart", "registry", "web", "1.2", None, None),
    ("chart", "registry", "web", "sha256:" + "0" * 64, None, None),
    ("chart", "registry", "web", "2.x", "2.0.0+up1", "2.0.0+up1"),
    ("chart", "registry", "vee", "^1.2", None, "v1.2.3"),
    ("chart", "registry", "web", MIXED, "1.2.3", "1.5.0-rc.1"),
    ("chart", "repository", "web", "1.2", "1.2.3", "1.2.3"),
    ("chart", "repository", "vee", "^1.2", "v1.2.3", "v1.2.3"),
    ("chart", "repository", "web", MIXED, "1.2.3", "1.5.0-rc.1"),
    ("chart", "index of the registry", "web", "1.2.3", None, "1.2.3"),
    ("artifact", "registry", "web", "1.2", None, None),
    ("artifact", "registry", "web", "", None, None),
    ("artifact", "registry", "web", "2.0.0+up1", None, None),
    ("artifact", "registry", "web", "2.x", None, None),
    ("artifact", "registry", "web", "2.0.0_up1", None, "2.0.0+up1"),
    ("artifact", "registry", "vee", "^1.2", None, "v1.2.3"),
    ("dependency", "registry", "web", "1.2", None, None),
    ("dependency", "registry", "web", "^1.2", "1.2.3", "1.2.3"),
    ("dependency", "registry", "vee", "^1.2", None, None),
    ("dependency", "registry", "vee", "v1.2.3", "v1.2.3", "v1.2.3"),
    ("dependency", "repository", "early", MIXED, None, "1.5.0-rc.1"),
    ("dependency", "index of the registry", "web", "1.2.3", "1.2.3", "1.2.3"),
    ("kustomize", "registry", "vee", "", None, None),
    ("kustomize", "registry", "web", "", "2.0.0+up1", "2.0.0+up1"),
    ("kustomize", "index of the registry", "web", "1.2.3", None, "1.2.3"),
    ("git", "git", "", "v1.2", "v1.2.9", "v1.2"),
    ("git", "git", "", MIXED, "v1.2.9", "v1.5.0-rc.1"),
]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    with WebServer(folder / "web", tls=True) as web:
        key = web.certificate.with_name("key.pem")
        with registry(folder / "registry") as plain, with_tls(plain, web.certificate, key) as host:
            for name, version in ((chart, one) for chart in PUBLISHED for one in PUBLISHED[chart]):
                files = {"Chart.yaml": chart_yaml(name, version), "values.yaml": "", "templates/c.yaml": TEMPLATE}
                files["templates/c.yaml"] %= "{{ .Values.picked | default .Chart.Version }}"
                archive = web.folder / f"{name}-{version}.tgz"
                archive.write_bytes(tarball({f"{name}/{path}": text for path, text in files.items()}))
                push(archive, f"oci://{plain}/team")
            index(web.folder)
            entry = {"apiVersion": "v2", "name": "web", "version": "1.2.3", "urls": [f"oci://{host}/team/web:1.2.3"]}
            write(web.folder, {"moved/index.yaml": json.dumps({"apiVersion": "v1", "entries": {"web": [entry]}})})
            tagged = GitRepository(web.folder / "tagged.git")
            for tag in ("v1.2", "v1.2.9", "v1.5.0-rc.1", "app/v3.0.0", "app/v1.2"):
                tagged.git("tag", tag, tagged.commit({"c.yaml": TEMPLATE % tag}))
            places = {"registry": f"oci://{host}/team", "repository": web.url, "git": f"{web.url}/tagged.git"}
            yield places | {
                "cache": str(folder / "cache"),
                "index of the registry": f"{web.url}/moved",
                "certificate": str(web.certificate),
            }


@pytest.fixture(scope="module", params=["2.12.3", "3.4.3"])
def server(request, world):
    class Trusting(RepoServer):
        def _variables(self):
            return super()._variables() | dict.fromkeys(("SSL_CERT_FILE", "GIT_SSL_CAINFO"), world["certificate"])

    with Trusting(request.param) as started:
        yield started


@pytest.fixture(autouse=True)
def trust(world, monkeypatch, helm_on_path):
    monkeypatch.setenv("PREFLIGHT_CACHE_DIR", world["cache"])
    for name in ("SSL_CERT_FILE", "GIT_SSL_CAINFO"):
        monkeypatch.setenv(name, world["certificate"])


def written(folder, asker, url, name, version, **more):
    """An Application, and the files that it needs."""
    source, files = {"repoURL": REPO_URL, "path": "own"}, {}
    if asker == "chart":
        source = {"repoURL": url.removeprefix("oci://"), "chart": name, "targetRevision": version}
    elif asker in ("artifact", "git"):
        source = {"repoURL": f"{url}/{name}".rstrip("/"), "path": ".", "targetRevision": version}
    elif asker == "dependency":
        needs = [{"name": name, "repository": url, "version": version}]
        files["own/Chart.yaml"] = {"apiVersion": "v2", "name": "own", "version": "1.0.0", "dependencies": needs}
    else:
        files["own/kustomization.yaml"] = {"helmCharts": [{"name": name, "repo": url, "version": version}]}
    destination = {"server": "https://kubernetes.default.svc", "namespace": "demo"}
    files["app.yaml"] = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "demo"}}
    files["app.yaml"]["spec"] = {"project": "default", "destination": destination, "source": source | more}
    write(folder, {path: json.dumps(content) for path, content in files.items()})
    write(folder, {".preflight.toml": 'kustomize-options = "--enable-helm"\n'})
    return files["app.yaml"]


def ours(folder, release):
    outcome = preflight("render", "demo", folder, "--repo-url", REPO_URL, "--argocd", release)
    assert outcome.code in (0, 1), outcome.err
    return None if outcome.code else YAML(typ="safe").load(outcome.out)["data"]["picked"]


def theirs(folder, application, server):
    urls = {REPO_URL: server.commit(folder)} if (folder / "own").exists() else {}
    rendering = server.render(application, urls, Cluster(kustomize_options="--enable-helm"))
    print(rendering.error)
    return rendering.manifests[0]["data"]["picked"] if rendering.ok else None


@pytest.mark.parametrize(("asker", "place", "name", "version", "old", "new"), CASES)
def test_the_same_is_picked(asker, place, name, version, old, new, world, server, tmp_path):
    application = written(tmp_path / "own", asker, world[place], name, version)
    expected = old if server.version == "2.12.3" else new
    assert theirs(tmp_path / "own", application, server) == expected
    assert ours(tmp_path / "own", server.version) == expected


def test_an_artifacts_revision_is_the_digest_of_its_manifest(world, server, tmp_path):
    helm = {"parameters": [{"name": "picked", "value": "$ARGOCD_APP_REVISION"}]}
    application = written(tmp_path / "own", "artifact", world["registry"], "web", "1.2.3", helm=helm)
    picked = theirs(tmp_path / "own", application, server)
    assert ours(tmp_path / "own", server.version) == picked
    assert picked is None if server.version == "2.12.3" else picked.startswith("sha256:")


# No build of these releases is to be had, so this is read from util/git/client.go and util/versions/tags.go.
@pytest.mark.parametrize(
    ("release", "revision", "prefix", "picked"),
    [
        ("2.11", "1.*", "", None),
        ("2.12.5", "v1.2", "", "v1.2"),
        ("3.5", "*", "app/", "app/v3.0.0"),
        ("3.5", "v1.2", "app/", "app/v1.2"),
        ("3.5", "v1.2.9", "app/", None),
        ("3.5", "main", "app/", "app/v1.2"),
        ("3.4", "*", "app/", "v1.2.9"),
    ],
)
def test_git_revisions_of_other_releases(release, revision, prefix, picked, world, tmp_path):
    written(tmp_path / "own", "git", world["git"], "", revision, **({"tagPrefix": prefix} if prefix else {}))
    assert ours(tmp_path / "own", release) == picked
