import logging
import subprocess
import sys

import pytest

from preflight.system import log
from tests.builders import CONFIG_MAP, REPO_URL, application, chart, write
from tests.command import preflight
from tests.servers.content import package


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("helm --set a.b=hunter2,c=hunter2 --values v.yaml", "helm --set 'a.b=***' --values v.yaml"),
        ("helm --set-string=a=hunter2 --set-json b={hunter2}", "helm '--set-string=a=***' --set-json 'b=***'"),
        ("tool --password hunter2 --token=hunter2", "tool --password '***' '--token=***'"),
        ("git -c http.extraHeader=hunter2 fetch", "git -c 'http.extraHeader=***' fetch"),
        ("git fetch https://me:hunter2@example.com/a?sig=hunter2", "git fetch https://example.com/a"),
        ("git fetch https://me:hunter'2@example.com/a", "git fetch https://example.com/a"),
    ],
)
def test_a_command_is_logged_without_its_values(command, shown, caplog):
    with caplog.at_level(logging.DEBUG, "preflight"):
        log.say_command(command.split(), None)
    assert caplog.messages == [f"run: {shown}"]


def test_verbose_shows_fetches_and_cache_hits_on_standard_error(web):
    url = f"http://me:hunter2@{web.host}/{package(web.folder, 'c', '1.0.0').name}"
    first, second, quiet = (preflight("check", url, *words) for words in (["--verbose"], ["--verbose"], []))
    assert f"] fetch: GET {web.url}/c-1.0.0.tgz answered 200\n" in first.err
    assert "cache hit: charts/" in second.err and "cache hit" not in first.err + quiet.err
    assert first.out == quiet.out and "hunter2" not in first.err


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_verbose_shows_helm_without_values_or_control_characters(tmp_path):
    source = 'path: chart\nhelm: {parameters: [{name: "pass\\eword", value: hunter2}]}'
    write(tmp_path, {**chart(CONFIG_MAP), "app.yaml": application(source)})
    errors = preflight("check", tmp_path, "--repo-url", REPO_URL, "--offline", "--verbose").err
    assert "helm template" in errors and "--set 'pass\\x1bword=***'" in errors and "hunter2" not in errors


def test_a_quiet_check_of_a_file_does_not_load_logging(tmp_path):
    (tmp_path / "values.yaml").write_text("a: 1\n")
    script = "import sys; from preflight.cli.main import main; main(sys.argv[1:]); sys.exit('logging' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, "check", tmp_path / "values.yaml"]).returncode == 0
