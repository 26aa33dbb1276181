import pytest

from tests.builders import CONFIG_MAP, MARKED, application, chart, write
from tests.command import found, report
from tests.harness.tools import program

TEMPLATE = CONFIG_MAP + "data:\n  colour: {{ .Values.colour }}\n  token: x{{ randAlpha 20 }}\n"


def test_annotation_tracking_breaks_one_object_and_heals_another(tmp_path):
    files = {f"{field}/a.yaml": f"{CONFIG_MAP}  {field}: {{port: 1}}\n" for field in ("labels", "annotations")}
    apps = {f"{field}.yaml": application(f"path: {field}", name=field) for field in ("labels", "annotations")}
    write(tmp_path, {**files, **apps, "chart/values.yaml": MARKED})
    result = report(tmp_path, "--argocd", "2.12.3", "--upgrade-to", "3.1.9")
    errors = [finding["application"] for finding in result["findings"] if finding["tool_error"]]
    assert (result["argocd"], result["upgrade_to"], errors) == ("2.12.3", "3.1.9", ["annotations"])
    assert "upgrade-changes-tracking" in [finding["rule"] for finding in result["findings"]]
    assert "labels" in [finding["application"] for finding in result["fixed"]]


def test_findings_on_both_releases_are_left_out(tmp_path):
    assert found(write(tmp_path, {"values.yaml": MARKED}), "--argocd", "2.12.3", "--upgrade-to", "3.4.3") == []


def test_documents_that_come_into_effect_are_a_warning_and_no_cure(tmp_path):
    write(tmp_path, {"values.yaml": "a: 1\n---\na: 2\n"})
    assert found(tmp_path, "--upgrade-to", "3.5") == ["warning upgrade-changes-output values.yaml:2"]
    assert report(tmp_path, "--upgrade-to", "3.5")["fixed"] == []


@pytest.mark.real
@pytest.mark.usefixtures("helm_on_path")
class TestHelm4:
    def upgraded(self, folder, values, *flags):
        app = application("path: chart\nhelm:\n  valueFiles: [../prod.yaml]")
        write(folder, {"app.yaml": app, "prod.yaml": values, **chart(TEMPLATE)})
        return report(folder, "--upgrade-to", "3.5", *flags)

    def test_other_output_is_named_and_random_values_are_not(self, tmp_path):
        result = self.upgraded(tmp_path, "colour: red\n---\ncolour: blue\n", "--helm", program("helm", "4.2.0"))
        (finding,) = [finding for finding in result["findings"] if finding["application"]]
        assert finding["message"].endswith(": ConfigMap/settings data.colour changes")

    def test_the_same_output_is_no_finding(self, tmp_path):
        assert self.upgraded(tmp_path, "colour: red\n", "--helm", program("helm", "4.2.0"))["findings"] == []

    def test_with_one_helm_it_is_unchecked(self, tmp_path):
        (app,) = self.upgraded(tmp_path, "colour: red\n")["applications"]
        assert app["status"] == "unchecked"
        assert "--helm" in app["reason"]
