"""Before Python 3.11.5, `(?:...)*+` may stay where its last, failed round had got to (python/cpython#106052).

Write `(?>(?:...)*)`, or end the group with `|(?!)`, a branch that fails at once and so puts the position back.
"""

import pkgutil
import random
import re
from importlib import import_module
from re import _compiler, _constants, _parser

import preflight

WORDS = ["---", "...", "{{", "}}", "/*", "*/", "\r\n", "%YAML 1.2", ": ", " #", "\\u00e9", "a", "1", " ", "\n"]
WORDS += ["apiVersion: v1\nkind: CustomResourceDefinition\n"]


def patterns():
    for module in pkgutil.walk_packages(preflight.__path__, "preflight."):
        for name, value in vars(import_module(module.name)).items():
            if isinstance(value, re.Pattern) and re.search(r"\)[*+?]\+", str(value.pattern)):
                yield f"{module.name}.{name}", value


def make_atomic(part):
    """`X*+` means `(?>X*)`, which every version gets right."""
    for index, item in enumerate(part):
        if isinstance(item, list | tuple | _parser.SubPattern):
            make_atomic(item)
        if isinstance(part, _parser.SubPattern) and item[0] is _constants.POSSESSIVE_REPEAT:
            part[index] = (_constants.ATOMIC_GROUP, _parser.SubPattern(part.state, [(_constants.MAX_REPEAT, item[1])]))


def test_each_possessive_group_matches_as_it_is_defined_to():
    chance, wrong, tried = random.Random(0), {}, dict(patterns())
    for name, pattern in tried.items():
        tree = _parser.parse(pattern.pattern, pattern.flags)
        make_atomic(tree)
        reference = _compiler.compile(tree, pattern.flags)
        words = WORDS + sorted(set(re.sub(r"[\w()|]", "", str(pattern.pattern))))
        for _ in range(3000):
            text = "".join(chance.choices(words, k=chance.randint(1, 8)))
            text = text if isinstance(pattern.pattern, str) else text.encode()
            if [match.regs for match in pattern.finditer(text)] != [match.regs for match in reference.finditer(text)]:
                wrong[name] = text
    assert tried and wrong == {}
