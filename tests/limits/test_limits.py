"""Each stated limit, tried under a cap on memory and processor time."""

import io
import json
import os
import resource
import subprocess
import sys
import tarfile

import pytest

from preflight.model import limits
from tests.builders import CONFIG_MAP, REPO_URL, application, chart, write

pytestmark = pytest.mark.slow

MEGABYTE = 1_000_000


def capped(folder, *words, megabytes=400, seconds=20):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * MEGABYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    command = [sys.executable, "-m", "preflight", "check", "--format", "json", *words]
    done = subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True, timeout=20 * seconds)
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout)


def test_a_huge_file_is_refused_unread(tmp_path):
    os.truncate(write(tmp_path, {"values.yaml": ""}) / "values.yaml", 10_000 * MEGABYTE)
    code, result = capped(tmp_path)
    assert (code, "limit of 20 MB" in result["errors"][0]) == (2, True)


def test_a_file_just_below_the_limit_is_checked(tmp_path):
    block = "key{}:\n  # " + "a remark " * 20 + "\n  name: value\n"
    text = "".join(block.format(number) for number in range(limits.FILE_BYTES // 212))
    assert 0.95 * limits.FILE_BYTES < len(text) <= limits.FILE_BYTES
    _, result = capped(write(tmp_path, {"values.yaml": text}), megabytes=800, seconds=60)
    assert result["files"][0]["helm"] == {"ok": True}


@pytest.mark.parametrize(("depth", "is_read"), [(9_990, True), (10_001, False), (1_000_000, False)])
def test_nesting(tmp_path, depth, is_read):
    _, result = capped(
        write(tmp_path, {"values.yaml": "# kind: apiVersion: metadata:\na: " + "[" * depth + "]" * depth})
    )
    assert result["files"][0]["helm"]["ok"] is is_read


def test_aliases_that_would_expand_to_billions(tmp_path):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12)]
    _, result = capped(write(tmp_path, {"values.yaml": "".join(levels)}))
    assert "excessive aliasing" in result["files"][0]["helm"]["error"]


@pytest.mark.parametrize(("members", "size"), [(1, 2 * limits.ARCHIVE_BYTES), (limits.ARCHIVE_MEMBERS + 1, 0)])
def test_archives(tmp_path, members, size):
    with tarfile.open(tmp_path / "chart.tgz", "w:gz", compresslevel=1) as archive:
        for number in range(members):
            member = tarfile.TarInfo(f"chart/{number}")
            member.size = size
            archive.addfile(member, io.BytesIO(bytes(size)))
    code, result = capped(tmp_path, "chart.tgz", megabytes=150)
    assert (code, "limit of" in result["errors"][0]) == (2, True)


def test_too_many_applications(tmp_path):
    apps = "---\n".join(application("path: env", name=f"app-{number}") for number in range(limits.APPLICATIONS + 1))
    write(tmp_path, {"apps.yaml": apps, "env/a.yaml": CONFIG_MAP})
    code, result = capped(tmp_path, "--repo-url", REPO_URL, megabytes=1000, seconds=120)
    assert (code, len(result["applications"])) == (2, limits.APPLICATIONS)
    assert "limit of 10000" in result["errors"][0]


def test_applications_nested_too_deep(tmp_path):
    levels = range(limits.APPLICATION_DEPTH + 2)
    write(tmp_path, {f"level{n}/app.yaml": application(f"path: level{n + 1}", name=f"app-{n}") for n in levels})
    code, result = capped(tmp_path, "--app", "level0/app.yaml", "--repo-url", REPO_URL)
    assert (code, len(result["applications"])) == (2, limits.APPLICATION_DEPTH)
    assert "limit of 64" in result["errors"][0]


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
def test_a_template_that_never_ends_costs_its_application_only(tmp_path):
    endless = "{{ $n := until 10000 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}"
    apps = {"slow.yaml": application("path: chart", name="slow"), "sound.yaml": application("path: env", name="sound")}
    write(tmp_path, {**apps, **chart(endless), "env/a.yaml": CONFIG_MAP})
    _, result = capped(tmp_path, "--timeout", "3", megabytes=2000)
    assert {app["name"]: app["status"] for app in result["applications"]} == {"slow": "unchecked", "sound": "ok"}
