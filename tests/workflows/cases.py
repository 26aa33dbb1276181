"""The cases in corpus/workflows/, and a way to run the Argo Workflows rules on files."""

import re
from pathlib import Path

from preflight.discover.workflow_signs import is_relevant
from preflight.files.tree import Tree
from preflight.fix.plan import compatible_edits, edited_files
from preflight.jobs.check.workflows import check_workflows
from preflight.model.files import SourceFile

CORPUS = Path(__file__).resolve().parents[2] / "corpus" / "workflows"
CASES = sorted(path for path in CORPUS.iterdir() if path.is_dir())


def expected(case):
    """`# expect error[rule]` marks the line of each finding."""
    return {
        (path.relative_to(case).as_posix(), number, severity, rule)
        for path in case.rglob("*.yaml")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        for severity, rule in re.findall(r"(\w+)\[([\w-]+)\]", line.partition("# expect ")[2])
    }


def check_folder(folder, version=None):
    tree = Tree(folder, writable=True)
    files = (tree.read(path) for path in tree.files if path.endswith((".yaml", ".yml")) and tree.is_file(path))
    return list(check_workflows(tree, [file for file in files if is_relevant(file.data)], [], version)[0])


def check_text(text, version=None):
    return list(check_workflows(None, [SourceFile("a.yaml", text.encode(errors="surrogateescape"))], [], version)[0])


def fixed_files(findings):
    edits = compatible_edits(finding.edits for finding in findings)
    return {after.path: after for _, after in edited_files(edits)}


def workflow(spec):
    return f"apiVersion: argoproj.io/v1alpha1\nkind: WorkflowTemplate\nmetadata: {{name: w}}\nspec:\n{spec}\n"
