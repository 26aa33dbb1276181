import pytest

from tests.builders import REPO_URL, application
from tests.harness.repo_server import HELM_FOR, Cluster
from tests.harness.tools import program
from tests.render.parity import assert_same
from tests.render.walking import place, rendered
from tests.servers.web import WebServer


@pytest.fixture
def server(tmp_path):
    with WebServer(tmp_path / "served") as running:
        yield running


@pytest.fixture
def compare(tmp_path, repo_server, helm_on_path):
    """Renders a source both ways. With `error`, both must fail with those words, and we must blame the line `at`."""

    def run(files, source, error=None, at=None, *, release="3.4.3", options="", **settings):
        text = application(*source, is_list=True) if isinstance(source, list) else application(source)
        folder, real_server = tmp_path / "repository", repo_server(release)
        settings |= {"helm_binaries": (str(program("helm", HELM_FOR[release])),), "kustomize_options": (options,)}
        result = rendered(folder, files | {"argocd/demo.yaml": text}, release=release, **settings)["demo"]
        urls = {REPO_URL: real_server.commit(folder)}
        real = real_server.render(result.application.node.plain(), urls, Cluster(kustomize_options=options))
        assert_same(result, real)
        assert real.ok == (error is None), real.error
        if error:
            assert error in real.error
            assert error in result.failure.error
            assert str(tmp_path.parent) not in result.failure.error
            location = result.failure.location
            assert at == place(location) or at in location.text, f"{place(location)}: {location.text}"
        return result

    return run
