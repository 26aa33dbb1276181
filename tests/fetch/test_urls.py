import pytest

from preflight.fetch.network import Network
from preflight.fetch.targets import is_remote, split_ref
from preflight.fetch.urls import redact, same_repository
from preflight.model.errors import Unchecked

HTTPS = "https://git.example.com/team/deploy.git"


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example.com/team/deploy",
        " https://GIT.example.com:443/Team/Deploy.git/ ",
        "https://bot:secret@git.example.com/team/deploy/",
        "http://git.example.com/team/deploy",
        "git@git.example.com:team/deploy.git",
        "git@git.example.com:/team/deploy",
        "git@git.example.com/team/deploy",
        "git.example.com:team/deploy",
        "ssh://git@git.example.com:2222/team/deploy.git",
        "https://git.example.com/scm/team/deploy.git",
    ],
)
def test_spellings_of_one_repository(url):
    assert same_repository(url, HTTPS)


def test_azure_over_ssh_and_https():
    assert same_repository(
        "git@ssh.dev.azure.com:v3/org/project/repo", "https://org@dev.azure.com/org/project/_git/repo"
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example.com/team/deploy2",
        "https://git.example.com:8443/team/deploy.git",
        "https://example.com/team/deploy.git",
        "https://git.example.com@example.org/team/deploy.git",
        "/team/deploy.git",
        "https://[",
        "",
    ],
)
def test_other_repositories(url):
    assert not same_repository(url, HTTPS)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cannot read 'https://bot:p@ss@example.com/a'", "cannot read 'https://example.com/a'"),
        ("https://token@example.com/a@v1", "https://example.com/a@v1"),
        ("https://example.com/a.tgz?signature=abc failed", "https://example.com/a.tgz failed"),
        ("ssh://git@example.com/a", "ssh://git@example.com/a"),
        ("git@example.com:a/b", "git@example.com:a/b"),
    ],
)
def test_redaction(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    ("target", "ref"),
    [
        ("git@example.com:org/repo.git", ""),
        ("git@example.com:org/repo.git@v1", "v1"),
        ("git@example.com:repo@release/1.x", "release/1.x"),
        ("ssh://git@example.com/org/repo", ""),
        ("https://bot:pw@example.com/repo@chart@1.2.3", "chart@1.2.3"),
    ],
)
def test_the_ref_of_a_target(target, ref):
    assert is_remote(target)
    assert split_ref(target) == (target.removesuffix(f"@{ref}"), ref)


@pytest.mark.parametrize("target", ["values.yaml", "charts/x", "-", "values.yaml:12", "a@b/values.yaml", "C:/x"])
def test_local_targets(target):
    assert not is_remote(target)


@pytest.mark.parametrize(
    ("url", "hosts", "refusal"),
    [
        (HTTPS, (), None),
        ("git@example.com:a/b", (), None),
        ("oci://example.com/a", (), None),
        ("http://example.com:81/a", (), "--allow-host example.com:81"),
        ("http://example.com:81/a", ("Example.com",), None),
        ("http://example.com:81/a", ("example.com:82",), "--allow-host"),
        (HTTPS, ("git.example.com:443",), None),
        (HTTPS, ("example.com",), "--allow-host git.example.com"),
        ("https://example.com@example.org/a", ("example.com",), "--allow-host example.org"),
        ("https://example.org\\@example.com/a", ("example.com",), "not a URL"),
        ("git://example.com/a", ("example.com",), "HTTPS or SSH"),
        ("file:///srv/a", (), "--repo-url"),
        ("../a", (), "--repo-url"),
        ("ext::true", (), "not a URL"),
        ("--upload-pack=true", (), "not a URL"),
        ("ssh://-oProxyCommand=true/a", (), "not a URL"),
    ],
)
def test_the_rule_for_urls_found_in_a_repository(url, hosts, refusal):
    network = Network(allowed_hosts=hosts)
    if refusal is None:
        network.permit(url, found_in_repository=True)
    else:
        with pytest.raises(Unchecked, match=refusal):
            network.permit(url, found_in_repository=True)


def test_offline_leaves_only_the_disk():
    Network(offline=True).permit("file:///srv/a", found_in_repository=False)
    with pytest.raises(Unchecked, match="--offline"):
        Network(offline=True).permit(HTTPS, found_in_repository=False)
