"""The trail goes on through an Application that a chart, a kustomization or a generator made."""

import pytest

from tests.builders import application, chart, config_map, indented
from tests.tracing.support import Repository, place, related, steps

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

CHART = chart(config_map(data="k: {{ .Values.size }}"), values="size: small")
APPS = "apps:" + "".join(f"\n- name: {name}\n  project: team\n  values:\n    size: big" for name in ("other", "child"))


def child(source, name="{{ .name }}", project="{{ .project }}"):
    return application(f"path: chart\n{source}").replace("name: demo", f"name: {name}").replace("default", project)


def app_of_apps(folder, options):
    template = "{{- range .Values.apps }}\n---\n" + child(f"helm:\n  {options}") + "{{- end }}\n"
    return Repository(
        folder, CHART | chart(template, values=APPS, folder="root") | {"app.yaml": application("path: root")}
    )


@pytest.mark.parametrize(
    "options",
    [
        "values: |\n    {{- toYaml .values | nindent 10 }}",
        "valuesObject:\n    {{- toYaml .values | nindent 10 }}",
        "parameters:\n  - name: size\n    value: {{ .values.size }}",
    ],
)
def test_a_childs_value_leads_to_the_values_of_its_parent(tmp_path, options):
    trace = app_of_apps(tmp_path, options).trace("data/k", application="child")
    assert (place(trace.location), trace.setting) == ("root/values.yaml:9", "apps[1].values.size")
    assert "chart/templates/object.yaml:6" in related(trace)


def test_a_field_of_the_child_itself(tmp_path):
    found = app_of_apps(tmp_path, "releaseName: x")
    assert (
        place(found.tracer.declared(found.applications["child"], steps("spec/project")).location)
        == "root/values.yaml:7"
    )
    assert place(found.tracer.declared(found.applications["demo"], steps("spec/project")).location) == "app.yaml:6"


def application_set(elements):
    template = child("helm:\n  values: |\n    size: NAME(size)", "'NAME(name)'", "'NAME(project)'")
    text = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: all\nspec:\n  generators:\n"
    return f"{text}  - list:\n      elements:\n{elements}  template:\n{indented(template.split(chr(10), 2)[2], 4)}"


ELEMENTS = "- name: other\n  project: big\n  size: big\n- name: child\n  project: big\n  size: big #<\n"


def test_a_generated_value_leads_to_the_generators_element(tmp_path):
    text = application_set(indented(ELEMENTS, 6)).replace("NAME(", "{{").replace(")", "}}")
    found = Repository(tmp_path, CHART | {"set.yaml": text})
    assert {place(found.trace("data/k", application="child").location)} == found.marked
    assert place(found.tracer.declared(found.applications["child"], steps("spec/project")).location) == "set.yaml:13"


def test_an_element_that_a_chart_printed_leads_on_to_its_values(tmp_path):
    text = (
        application_set("      {{- toYaml .Values.apps | nindent 6 }}\n")
        .replace("NAME(", "{{ `{{")
        .replace(")", "}}` }}")
    )
    files = CHART | chart(text, values=f"apps:\n{ELEMENTS}", folder="root") | {"app.yaml": application("path: root")}
    found = Repository(tmp_path, files)
    assert {place(found.trace("data/k", application="child").location)} == found.marked
