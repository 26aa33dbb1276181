"""Charts whose templates print their values, and the real Helm to render them."""

import json
import subprocess

from tests.harness.tools import program

HELMS = ["3.14.4", "3.19.0", "4.2.0"]


def write_chart(folder, name, defaults, dependencies=()):
    (folder / "templates").mkdir(parents=True)
    metadata = {"apiVersion": "v2", "name": name, "version": "1.0.0"}
    if dependencies:
        metadata["dependencies"] = [{"version": "1.0.0", **dependency} for dependency in dependencies]
    (folder / "Chart.yaml").write_text(json.dumps(metadata))
    (folder / "values.yaml").write_text(json.dumps(defaults))
    return folder


def real_values(version, chart, *arguments):
    """The top chart's .Values, or None if Helm fails."""
    (chart / "templates/probe.yaml").write_text("values: {{ toJson .Values }}\n")
    done = subprocess.run([program("helm", version), "template", chart, *arguments], capture_output=True, text=True)
    return None if done.returncode else json.loads(done.stdout.partition("values: ")[2])
