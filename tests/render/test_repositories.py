import pytest

from preflight.fetch.network import Network
from tests.builders import REPO_URL, application, config_map, write
from tests.render.walking import names, rendered, walk
from tests.servers.content import GitRepository


@pytest.fixture
def checkout(tmp_path):
    """On a feature branch, with an edit that is not committed."""
    repository = GitRepository(tmp_path / "checkout")
    repository.git("remote", "add", "origin", "git@git.example.com:team/deploy.git")
    repository.first = repository.commit({"d/x.yaml": config_map("released"), ".gitignore": "ignored.yaml\n"})
    repository.git("tag", "v1.0.0")
    repository.git("switch", "--create", "feature")
    write(repository.path, {"d/x.yaml": config_map("edited"), "d/ignored.yaml": config_map("ignored")})
    return repository


def render(checkout, **source):
    return rendered(checkout.path, {"app.yaml": application(name="a", path="d", **source)}, repo_urls=())["a"]


@pytest.mark.parametrize(
    "url",
    [
        REPO_URL,
        "https://GIT.example.com/team/deploy/",
        "ssh://git@git.example.com/team/deploy",
        "git@git.example.com/team/deploy",
    ],
)
def test_spellings_of_this_repository(checkout, url):
    assert names(render(checkout, repoURL=url)) == ["edited"]


@pytest.mark.parametrize("revision", ["", "HEAD", "main", "refs/heads/main", "feature"])
def test_the_working_tree_stands_for_the_tracked_branch(checkout, revision):
    assert names(render(checkout, targetRevision=revision)) == ["edited"]


def test_a_pinned_revision_needs_no_network(checkout):
    for revision in ("v1.0.0", checkout.first):
        result = render(checkout, targetRevision=revision)
        assert names(result) == ["released"]
        assert not result.sources[0].is_local


def test_another_branch_or_repository_is_fetched(checkout):
    assert "--offline" in render(checkout, targetRevision="staging").gap.message
    assert "--offline" in render(checkout, repoURL="https://git.example.com/team/other.git").gap.message


def test_what_cannot_be_fetched_names_the_flag_that_would_stand_for_it(checkout):
    fork = "https://git.example.com/upstream/deploy"
    assert render(checkout, targetRevision="staging").gap.message.endswith("pass --branch staging")
    assert render(checkout, repoURL=fork).gap.message.endswith(f"pass --repo-url {fork}")
    assert "pass" not in render(checkout, repoURL=fork, targetRevision="v2.0.0").gap.message


def test_a_fork_is_pointed_to_repo_url(checkout):
    write(
        checkout.path, {"app.yaml": application(name="a", path="d", repoURL="https://git.example.com/upstream/deploy")}
    )
    assert "--repo-url" in walk(checkout.path, repo_urls=()).run().notices[0]


def test_a_folder_with_no_remote_is_the_url_whose_paths_it_has(tmp_path):
    files = {
        "a.yaml": application(name="a", path="d"),
        "b.yaml": application(name="b", path="typo"),
        "c.yaml": application(name="c", path="charts/x", repoURL="https://git.example.com/team/other.git"),
    }
    estate = walk(write(tmp_path, files | {"d/x.yaml": config_map("x")}), repo_urls=()).run()
    assert [item.status for item in estate.applications.values()] == ["ok", "fails", "unchecked"]
    assert estate.notices == (f"took {REPO_URL} to mean this folder, which has no git remote",)


def test_another_repository(tmp_path, server):
    GitRepository(server.folder / "other.git").commit({"d/x.yaml": config_map("other")})
    url = f"{server.url}/other.git"
    files = {
        f"{name}.yaml": application(name=name, path="d", repoURL=url, targetRevision=name) for name in ("main", "gone")
    }
    results = rendered(tmp_path / "repository", files, network=Network(allowed_hosts=[server.host]))
    assert results["main"].objects[0].location().path == f"{url}@main/d/x.yaml"
    assert "gone" in results["gone"].failure.location.text
