import pytest

from preflight.discover.workflow_signs import is_relevant
from tests.workflows.cases import check_folder, workflow

HEAD = "# Generated\n---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
DEFINITION = f"{HEAD}metadata: {{name: workflows.argoproj.io}}\nspec:\n  artifactRepository: {{}}\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_definition_alone_is_passed_over(line_end):
    assert not is_relevant(DEFINITION.replace("\n", line_end).encode())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("definition", [DEFINITION, HEAD])
def test_a_workflow_after_a_definition_is_checked(tmp_path, definition, line_end):
    text = f"{definition}---\n{workflow('  podGC: {deleteDelayDuration: {duration: 30s}}')}"
    (tmp_path / "install.yaml").write_bytes(text.replace("\n", line_end).encode())
    assert [(one.rule, one.line) for one in check_folder(tmp_path)] == [("workflow-duration", text.count("\n"))]
