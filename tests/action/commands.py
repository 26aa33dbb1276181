"""Reads a log as GitHub's runner does."""

import re
from typing import NamedTuple
from urllib.parse import unquote


class Command(NamedTuple):
    name: str
    properties: dict[str, str]
    message: str


def commands(log):
    found = []
    for line in re.split(r"\r\n?|\n", log):
        if match := re.match(r"\s*::([^ :]*) ?(.*?)::(.*)", line) or re.search(r"##\[([^ \]]*) ?(.*?)\](.*)", line):
            pairs = (pair.partition("=") for pair in match[2].split(",") if pair)
            found.append(Command(match[1], {name: unquote(value) for name, _, value in pairs}, unquote(match[3])))
    return found
