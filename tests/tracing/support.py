"""Renders a small repository and traces its fields. In its files, ` #<` marks the line that is expected."""

from preflight.analysis.tracing.tracer import Tracer
from tests.render.estates import rendered
from tests.rules.repositories import write


class Repository:
    def __init__(self, folder, files):
        self.marked = write(folder, files)
        self.applications = rendered(folder, {})
        self.trials = 0
        self.tracer = Tracer(self._render)

    def _render(self, of, application, edits):
        self.trials += 1
        return of.render_again(application, edits)

    def find(self, kind, application="demo"):
        result = self.applications[application]
        assert not result.failure, result.failure
        return result, next(item for item in result.objects if item.string_at("kind") == kind)

    def trace(self, path, kind="ConfigMap", application="demo", key=False):
        return self.tracer.field(*self.find(kind, application), steps(path), key=key)


def steps(path):
    return tuple(int(step) if step.isdecimal() else step for step in path.split("/") if step)


def place(location):
    return f"{location.path}:{location.line}"


def related(trace):
    return {place(location): location.label for location in trace.related}
