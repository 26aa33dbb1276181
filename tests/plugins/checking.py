"""Checks a repository whose one Application, in app.yaml, has a plugin render the folder `web`."""

from tests.builders import REPO_URL, application, write
from tests.command import preflight

HERE = ("--offline", "--repo-url", REPO_URL)


def with_plugin(name="own", path="web", **plugin):
    """`plugin` is on line 13."""
    return {"app.yaml": application(path=path, plugin={"name": name} | plugin if name else plugin)}


def env(**variables):
    return [{"name": name, "value": value} for name, value in variables.items()]


def check(folder, files, *flags):
    return preflight("check", write(folder, files), *HERE, "--format", "json", *flags).json


def verdicts(report):
    return {one["name"]: one["gap"] or one["status"] for one in report["applications"] if one["kind"] != "Chart"}


def serious(report):
    return [f"{f['rule']} {f['path']}:{f['line']}" for f in report["findings"] if f["severity"] != "note"]
