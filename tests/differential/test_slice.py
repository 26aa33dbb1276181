"""A quick slice of what `python -m tests.differential` does at length."""

import pytest

from preflight.argocd.releases import find_release
from tests.differential.application_judge import ArgoCdApplications
from tests.differential.applications import generate_application
from tests.differential.compare import compare
from tests.differential.file_judges import ArgoCdFiles, HelmFiles, HelmFilesOneByOne
from tests.differential.files import File, generate_file
from tests.differential.globs import ArgoCdGlobs, generate_glob
from tests.differential.outcomes import Outcome
from tests.differential.shrink import shrink
from tests.harness.cases import HELMS, RELEASES, helm
from tests.harness.repo_server import RepoServer

pytestmark = pytest.mark.real
SEED = "slice"


def assert_agrees(judge, generate, count):
    tally = compare(judge, generate, SEED, count)
    assert [(found.kind, shrink(judge, found)) for found in tally.wrong[:3]] == []
    assert tally.is_balanced, tally
    return tally


@pytest.mark.parametrize("version", HELMS[1:])
def test_files_on_helm(version):
    assert len(assert_agrees(HelmFiles(helm(version)), generate_file, 1000).reworded) < 10


@pytest.mark.parametrize("version", HELMS[1:])
def test_files_on_helm_one_by_one(version):
    assert_agrees(HelmFilesOneByOne(helm(version)), generate_file, 50)


@pytest.mark.parametrize("release", RELEASES)
def test_files_on_argocd(release, repo_server):
    judge = ArgoCdFiles(repo_server(release), find_release(release))
    assert len(assert_agrees(judge, generate_file, 500).reworded) < 10


@pytest.mark.parametrize("version", RELEASES)
def test_applications(version, repo_server, helm_on_path, tmp_path):
    release = find_release(version)
    judge = ArgoCdApplications(repo_server(version), release, tmp_path)
    assert_agrees(judge, lambda chance: generate_application(chance, release), 30)


def test_globs(repo_server):
    assert_agrees(ArgoCdGlobs(repo_server()), generate_glob, 300)


def test_braces_that_repeat_an_option(repo_server):
    judge, glob = ArgoCdGlobs(repo_server()), File("include", b"*b{[!a],*[!a],[!a]}*")
    assert judge.real([glob]) == [judge.ours(glob)]


def test_a_pattern_that_ends_the_repo_server_is_foreseen():
    with RepoServer(RELEASES[-1]) as server:
        judge, globs = ArgoCdGlobs(server), [File("include", b"*.yaml{}"), File("include", b"*.yml")]
        expected = [Outcome(True, "runtime error: slice bounds out of range"), Outcome(True, ["b.yml"])]
        assert judge.real(globs) == list(map(judge.ours, globs)) == expected


def test_a_wrong_model_is_caught_and_reduced():
    class TakesTabs(HelmFiles):
        def ours(self, file):
            return super().ours(file._replace(content=file.content.replace(b"\t", b" ")))

    judge = TakesTabs(helm("3.19.0"))
    tally = compare(judge, lambda _: File("values.yaml", b"a: 1\nb:\n\tc: 2\nd: 3\n"), SEED, 1)
    assert [shrink(judge, found).content for found in tally.wrong] == [b"\tc: 2\n"]


def test_an_input_on_which_helm_varies_is_exempt():
    tally = compare(HelmFiles(helm("3.19.0")), lambda _: File("values.yaml", b'1: a\n"1": b\n'), SEED, 40)
    assert tally.varying
    assert not tally.wrong
