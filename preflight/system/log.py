"""What --verbose shows, sent without credentials to the logger "preflight"."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

LOGGER = "preflight"
_DEBUG = 10
_HIDDEN = "***"
_USER_INFO = r"(?i)(?<![a-z0-9+])([a-z][a-z0-9+]*://)([^/\s]*)@"
_QUERY = r"(?i)(https?://[^\s?'\"]{1,2000})\?[^\s'\"]+"
_SETS_VALUE = r"--set(-string|-json|-literal)?|--(state-values-set|ext-str|ext-code|tla-str|tla-code)[\w-]*"
_TAKES_SECRET = r"(?i)(--[\w-]*|[\w.-]*)(password|token|secret|extraheader)"


def is_on() -> bool:
    # Loading `logging` would slow every start, and nobody can be listening unless it is loaded.
    module = sys.modules.get("logging")
    return hasattr(module, "NullHandler") and bool(sys.modules["logging"].getLogger(LOGGER).isEnabledFor(_DEBUG))


def say(text: str) -> None:
    if is_on():
        sys.modules["logging"].getLogger(LOGGER).debug("%s", redact(text))


def say_command(command: Sequence[str | Path], folder: Path | None) -> None:
    if is_on():
        import shlex

        say(f"run: {shlex.join(_without_values(command))}" + (f" (in {folder})" if folder else ""))


def redact(text: str) -> str:
    """A URL, or a message that quotes some, without passwords, tokens and signed queries."""

    def without_secret(match: re.Match[str]) -> str:
        is_login_name = match[1].lower() == "ssh://" and ":" not in match[2]
        return match[0] if is_login_name else match[1]

    return re.sub(_QUERY, r"\1", re.sub(_USER_INFO, without_secret, text))


def _without_values(command: Sequence[str | Path]) -> Iterator[str]:
    before = ""
    for word in (redact(str(word)) for word in command):
        name, equals, value = word.partition("=")
        if re.fullmatch(_SETS_VALUE, before):
            yield f"{name}={_HIDDEN}"
        elif before.startswith("--") and re.fullmatch(_TAKES_SECRET, before):
            yield _HIDDEN
        elif equals and re.fullmatch(_SETS_VALUE, name):
            yield f"{name}={value.partition('=')[0]}={_HIDDEN}"
        else:
            yield f"{name}={_HIDDEN}" if equals and re.fullmatch(_TAKES_SECRET, name) else word
        before = word
