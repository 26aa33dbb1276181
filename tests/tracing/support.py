"""Renders a small repository and traces its fields. In its files, ` #<` marks the line that is expected."""

from preflight.analysis.tracing.tracer import Tracer
from tests.builders import write_marked
from tests.render.walking import walk


class Repository:
    def __init__(self, folder, files):
        self.marked = write_marked(folder, files)
        self._walk = walk(folder)
        self.applications = {key.name: result for key, result in self._walk.run().applications.items()}
        self.trials = 0
        self.tracer = Tracer(self)

    def render(self, *arguments, **options):
        self.trials += 1
        return self._walk.prober.render(*arguments, **options)

    def find(self, kind, application="demo"):
        result = self.applications[application]
        assert not result.failure, result.failure
        return result, next(item for item in result.resources if item.key.kind == kind)

    def trace(self, path, kind="ConfigMap", application="demo", key=False):
        return self.tracer.field(*self.find(kind, application), steps(path), key=key)


def steps(path):
    return tuple(int(step) if step.isdecimal() else step for step in path.split("/") if step)


def place(location):
    return f"{location.path}:{location.line}"


def related(trace):
    return {place(location): location.label for location in trace.related}
