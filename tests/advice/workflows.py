"""The rules on Argo Workflows. Their objects are deployed as they are written, so nothing else can change."""

from tests.advice.proof import Proof
from tests.builders import argo, config_map, indented

RUN = "- name: run\n  container: {image: tools}"
LABEL = "workflows.argoproj.io/controller-instanceid"
AS_ENV_FROM = "mainContainer: '«env: [{name: REGION, value: eu}]→envFrom: [{configMapRef: {name: site}}]»'"


def workflow(*templates, spec="", kind="Workflow", name="flow"):
    return {f"{name}.yaml": argo(kind, name, "entrypoint: run", spec, "templates:", *templates or [RUN])}


def cron(schedule='schedules: ["0 2 * * *"]', templates=RUN, spec="", metadata=""):
    body = indented(f"entrypoint: run\n{spec}\ntemplates:\n{templates}", 2)
    return {"cron.yaml": argo("CronWorkflow", "nightly", schedule, "workflowSpec:", body, metadata=metadata)}


def container(fields, more=""):
    return f"- name: run\n  container: {{image: tools, {fields}}}{more}"


def steps(second, first=""):
    text = f"- name: run\n  steps:\n  - - {{name: get-name, template: say{first}}}\n  - - name: b\n      template: say"
    return workflow(f"{text}\n      {second}", "- name: say\n  script: {image: tools, source: date}")


def controller(data):
    return {"controller.yaml": config_map("workflow-controller-configmap", data)}


def on(version):
    return {"flags": ("--argo-workflows", version)}


def dag(*tasks):
    return workflow(
        "- name: run\n  dag:\n    tasks:",
        *(f"    - {{template: a, {task}}}" for task in tasks),
        RUN.replace("run", "a"),
    )


PROOFS = [
    Proof("workflow-controller-config", controller("«paralellism→parallelism»: '2'"), **on("3.6.4")),
    Proof(
        "workflow-defaults-discarded",
        controller(AS_ENV_FROM) | workflow(container("env: [{name: MODE, value: fast}]")),
        "use mainContainer.envFrom",
        **on("3.4.5"),
    ),
    Proof("workflow-duration", workflow(spec="podGC: {deleteDelayDuration: «1d→24h»}"), **on("3.6.4")),
    Proof(
        "workflow-env-conflict",
        controller(AS_ENV_FROM) | workflow("- name: run\n  resource: {action: get, flags: [pod]}"),
        "envFrom",
        **on("3.4.5"),
    ),
    Proof("workflow-field-removed", cron("«schedule: '0 * * * *'→schedules: ['0 * * * *']»"), **on("4.0.0")),
    Proof(
        "workflow-field-removed",
        workflow(spec="synchronization: {«mutex: {name: NAME}→mutexes: [{name: NAME}]»}"),
        **on("4.0.0"),
    ),
    Proof(
        "workflow-helm-braces",
        {
            "values.yaml": "controller: {workflowNamespaces: [a]}\nartifactRepository:\n"
            "  gcs: {bucket: a, keyFormat: '«{{workflow.name}}→{{`{{workflow.name}}`}}»'}\n"
        },
    ),
    Proof(
        "workflow-hyphenated-name",
        steps("""when: "{{=«steps.get-name→steps['get-name']».outputs.result == 'a'}}\""""),
    ),
    Proof("workflow-instance-id", controller("instanceID: blue") | cron(metadata=f"labels: {{«→{LABEL}: blue»}}")),
    Proof(
        "workflow-loop-output",
        steps(
            """when: "{{=sprig.last(«→sprig.fromJson(»steps['get-name'].outputs.result«→)») == 'a'}}\"""",
            ", withItems: [a]",
        ),
    ),
    Proof("workflow-malformed", workflow(container('args: [«60→"60"»]'))),
    Proof(
        "workflow-missing-volume",
        workflow(container("volumeMounts: [{name: a, mountPath: /a}]", "«→\n  volumes: [{name: a, emptyDir: {}}]»")),
        "add it to the template's own volumes",
    ),
    Proof(
        "workflow-pod-spec-patch",
        workflow(container("name: worker", "\n  podSpecPatch: 'containers: [{«name: worker→name: main», tty: true}]'")),
    ),
    Proof("workflow-refused", cron('schedules: ["0 2 * * «7→0»"]'), "Sunday is 0"),
    Proof("workflow-refused", dag("name: build", "name: test, depends: «biuld→build»")),
    Proof(
        "workflow-refused", dag("name: a", "name: b, depends: a", 'name: c, «dependencies: [a, b]→depends: "a && b"»')
    ),
    Proof(
        "workflow-unquoted-when",
        steps("""when: "«{{steps.get-name.status}} == not-ready→'{{steps.get-name.status}}' == 'not-ready'»\""""),
        "quote both sides",
    ),
    Proof(
        "workflow-unresolved",
        workflow(container("args: ['{{workflow.parameters.days}}']"), kind="WorkflowTemplate")
        | cron(
            templates="- name: run\n  steps: [[{name: a, templateRef: {name: flow, template: run}}]]",
            spec="«→arguments: {parameters: [{name: days, value: '7'}]}»",
        ),
        "give days in the arguments.parameters of CronWorkflow nightly",
    ),
]
