"""What counts as a Secret's value, in an object, in a file and in a message.

Files are scanned and not parsed, because those that a report quotes are often templates, or broken.
"""

from __future__ import annotations

import base64
import contextlib
import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

MASK = "***"
Span = tuple[int, int]

_LAST_APPLIED = ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
_SECRET_FIELDS = (("data",), ("stringData",), _LAST_APPLIED)
_SHORTEST = 4
"""A shorter value is masked only where it is written, since it would match too much else."""
_PREFIX = 7
"""How much go-yaml quotes of a long value."""
_LONGEST_MESSAGE = 20_000
_WIDEST_INDENT = 1000
_TELLS_NOTHING = ("true", "false", "null", "none")

# A value may be a whole config file, a URL or a key. These parts of it may also turn up alone.
_CREDENTIAL = r"""(?i)(?:(?:pass|secret|token|key|url)\w{0,20}["']?[ \t]*[:=][ \t]*["']?|://\w+:)([^\s"',@]+)"""
_LONG_WORD = r"(?m)^[ \t]*([\w+/=]{16,})$"

# A key that merely ends in `secret`, such as `existingSecret`, mostly holds a Secret's name.
_PASSWORD_KEY = (
    r"(?:pass(?:word|wd|phrase)|token|api[-_]?key|secret[-_]?key|private[-_]?key|access[-_]?key|client[-_]?secret"
    r"|jwt[-_]?secret|cookie[-_]?secret|secret(?<![\w-]secret)|credentials|dsn|connection[-_]?string)"
)
# The key is that of a map, or the name of a parameter or variable whose value follows.
_PASSWORD = (
    rf"""({_PASSWORD_KEY}(?:["']?(?::|(?:,|\r?\n)[ \t]*value:)[ \t]+|:(?=\S+(?:[\r\n]|$))))"""
    r"""("(?:\\.|[^"\\\r\n])*"|'(?:''|[^'\r\n])*'|[^\r\n]+)"""
)
_IN_A_URL = r"""(://[\w.%+-]*:)(?![{$<])[^\s"'/@]+@"""
_SAYS_NOTHING = r"""["']?(?i:true|false|null|~|[|>][-+0-9]*|\{\}|\[\]|\*\*\*|)["']?(?:\s+#.*|\s*[,}](?:\s.*)?)?"""
_NO_PASSWORD = rf"""{_SAYS_NOTHING}|# .*|["']?(?:\{{\{{|<path:).*"""

_QUOTE = r"""\\?["']?"""
_IS_SECRET = (
    rf"kind{_QUOTE}[ \t]*:[ \t]*{_QUOTE}(Secret\b|\{{\{{.{{0,200}}Secret)|type: *{_QUOTE}(Opaque|kubernetes\.io/)"
)
# Each branch starts with a plain letter, which lets the search skip most of a file.
_SIGNS = rf"{_IS_SECRET}|s(?i:tring_?data)|S(?i:tring_?data)|secretGenerator|SecretGenerator"
_HOLDER = rf"(?:(?<![\w./-])|(?<=\\n))((?i:(?:string_?)?data)|literals|value){_QUOTE}[ \t]*:"
_SEPARATOR = r"(?m)^---(?=\s|$)"
_LINE = r"(?m)^([ \t]*)((?:-[ \t]+)*)(.*)"
_KEY = r"""(?:(?:"[^"]*"|'[^']*')[ \t]*|[\w./<{][^:"']*):(?=\s|$)"""
_SECRETS_OWN_KEY = r"""["']?(apiVersion|kind|metadata|type|immutable|data|stringData)["']?[ \t]*:"""
_STRING = r""""(?:\\.|[^"\\])*"|'(?:''|[^'])*'"""
_ACTION = r"""\{\{(?=-?\s*(?:[$.("`]|end\b|else\b|[a-zA-Z]\w* ))(?:(?!\{\{).){0,500}?\}\}"""
_FLOW_START = r"\s*(?:[&!]\S*\s+)?(?=\[|\{(?!\{))"


def is_secret(item: Mapping[str, Any]) -> bool:
    return item.get("kind") == "Secret" and "/" not in str(item.get("apiVersion", ""))


def is_secret_field(path: Sequence[str | int]) -> bool:
    """Whether this field of a Secret is one of its values, or holds some."""
    return any(tuple(path[: len(field)]) == field[: len(path)] for field in _SECRET_FIELDS)


def values_in_objects(objects: Iterable[Mapping[str, Any]]) -> frozenset[str]:
    """The values of the Secrets among them, in each spelling that a message may use."""
    held = [item.get(name) for item in objects if is_secret(item) for name in ("data", "stringData")]
    values = (value for part in held for value in (part.values() if isinstance(part, Mapping) else [part]))
    return frozenset(spelling for value in values for spelling in _spellings(str(value)))


def values_in_keys(objects: Iterable[Mapping[str, Any]]) -> frozenset[str]:
    """In an env file, each further line of a value that spans several is taken for a key with no value, or with `=`."""
    held = (item.get("data") for item in objects if is_secret(item))
    entries = (entry for part in held if isinstance(part, Mapping) for entry in part.items())
    return frozenset(key for key, value in entries if value in ("", "PQ==") and re.search(r"[^\w.-]", key))


def values_in_text(text: str) -> frozenset[str]:
    """The same for the Secrets that are written in a file."""
    return values_as_written(text[start:end] for start, end in _spans(text))


def passwords_in(text: str) -> frozenset[str]:
    """The same for what stands under keys such as `password`, unless it is a key too."""
    values = values_as_written({text[start:end] for start, end in _password_spans(text)})
    return values.difference(re.findall(r"(?m)^[ \t-]*(\w[\w.-]*):\s", text)) if values else values


def values_as_written(written: Iterable[str]) -> frozenset[str]:
    """The same for values as they stand in YAML, which may be broken."""
    forms: set[str] = set()
    for value in map(unquoted, written):
        # YAML takes a password that starts with one of these signs for a name, and its errors quote the rest.
        forms |= {value, value.lstrip("*&!"), *re.findall(r"^(?:[*&]|!!\w+ +)([\w-]+)", value)}
    return frozenset(spelling for form in forms for spelling in _spellings(form))


def unquoted(written: str) -> str:
    return re.sub(r"\s#.*", "", written).rstrip().strip("\"',")


def masked(text: str, values: Collection[str] = ()) -> str:
    """A file or a message without the values of the Secrets in it, and without `values`. Lines keep their numbers."""
    spans = sorted([*_spans(text), *(span for value in values for span in _occurrences(value, text))])
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], MASK]
        pieces += re.findall(r"[\r\n]", text[max(start, position) : end])
        position = max(position, end)
    return "".join(pieces) + text[position:]


def without_passwords(text: str) -> str:
    """A file without what stands under keys such as `password`, which a template may encode, or fail on."""
    pieces, position = [], 0
    for start, end in _password_spans(text):
        pieces += [text[position:start], MASK]
        position = end
    return re.sub(_IN_A_URL, rf"\1{MASK}@", "".join(pieces) + text[position:])


def masked_file(text: str, values: Collection[str] = ()) -> str:
    """A file as its lines may be quoted."""
    return without_passwords(masked(text, values))


def is_password_key(key: str) -> bool:
    return bool(re.search(rf"(?i){_PASSWORD_KEY}$", key))


def _password_spans(text: str) -> Iterator[Span]:
    # A search that ignores case is five times as slow. Only ASCII is lowered, so that the offsets stay.
    for match in re.finditer(_PASSWORD, text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")):
        # With no space after the colon, it is a mistyped key only at the start of a line.
        is_key = not match[1].endswith(":") or re.fullmatch(r"[ \t-]*(?:\w[\w.-]*)?", _line_up_to(text, match.start()))
        if is_key and not re.fullmatch(_NO_PASSWORD, match[2].strip()):
            yield match.span(2)


def _spellings(value: str) -> Iterator[str]:
    forms = [value, base64.b64encode(value.encode(errors="replace")).decode()] if len(value) >= _SHORTEST else []
    with contextlib.suppress(ValueError):
        forms.append(base64.b64decode(value, validate=True).decode())
    for form in map(str.strip, forms):
        for part in [*re.findall(_CREDENTIAL, form), *(re.findall(_LONG_WORD, form) if "\n" in form else ()), form]:
            if len(part) >= _SHORTEST and part.lower() not in _TELLS_NOTHING:
                yield from (part, part.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))


def _occurrences(value: str, text: str) -> Iterator[Span]:
    """As a word of its own, whole or, in a message, cut short with dots."""
    start, sought = -1, value[:_PREFIX] if len(text) <= _LONGEST_MESSAGE else value
    while (start := text.find(sought, start + 1)) >= 0:
        pairs = zip(value, text[start : start + len(value)], strict=False)
        end = start + sum(takewhile(bool, (one == other for one, other in pairs)))
        is_whole = end - start == len(value) and not (value[-1].isalnum() and text[end : end + 1].isalnum())
        before = text[max(0, start - 2) : start]
        starts_word = not (value[0].isalnum() and before[-1:].isalnum()) or before.startswith("\\")
        if starts_word and (is_whole or text.startswith(("...", "…"), end)):
            yield start, end


def _spans(text: str) -> Iterator[Span]:
    if not re.search(_SIGNS, text):
        return
    text = re.sub(r"\r", lambda it: " " if text.startswith("\n", it.end()) else "\n", text)
    starts = [0, *(match.start() for match in re.finditer(_SEPARATOR, text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        if re.search(_SIGNS, document := text[start:end]):
            yield from ((start + first, start + last) for first, last in _in_document(document))


def _in_document(text: str) -> Iterator[Span]:
    has_secret = bool(re.search(_IS_SECRET, text))
    patches_one = bool(re.search(r"/stringData\b", text) or (has_secret and re.search(r"/data\b", text)))
    of_others, done, aliases = _data_of_other_kinds(text), 0, set()
    generators = [(-1, False)]
    generators += [(it.start(), it[1] != "configMap") for it in re.finditer("([sS]ecret|configMap)Generator", text)]
    for key in re.finditer(_HOLDER, text):
        name = key[1].lower()
        if name == "literals":
            holds = generators[bisect(generators, (key.start(),)) - 1][1]
        elif name == "data":
            holds = has_secret and key.end() not in of_others
        else:
            holds = patches_one or name != "value"
        if holds and key.start() >= done and not _line_up_to(text, key.start()).lstrip().startswith("#"):
            for start, done in _after_key(text, key.start(), key.end(), is_data=name.endswith("data")):
                aliases |= set(re.findall(r"^\*([\w-]+)", text[start:done]))
                yield start, done
    for anchor in re.finditer(r"(?<!\S)&([\w-]+)", text) if aliases else ():
        if anchor[1] in aliases:
            aliases.remove(anchor[1])
            start = anchor.start() - len(_line_up_to(text, anchor.start()).lstrip(" \t-"))
            yield from _after_key(text, start, anchor.end(), is_data=False)


class _Level(NamedTuple):
    column: int
    kinds: list[str]
    data_keys: list[int]


def _data_of_other_kinds(text: str) -> set[int]:
    """Where each `data:` ends that stands beside a `kind:` which is not Secret."""
    levels: list[_Level] = []
    unfinished: list[_Level] = []
    for line in re.finditer(_LINE, text):
        if not (key := re.match(_KEY, line[3])) or line[3].startswith("{"):
            continue
        column = len(line[1] + line[2])
        while unfinished and unfinished[-1].column > (len(line[1]) if line[2] else column):
            unfinished.pop()
        if not unfinished or unfinished[-1].column < column:
            levels.append(_Level(column, [], []))
            unfinished.append(levels[-1])
        name = key[0].strip("\"': ")
        if name == "kind":
            unfinished[-1].kinds.append(line[3])
        elif name == "data":
            unfinished[-1].data_keys.append(line.start(3) + key.end())
    others = (level for level in levels if level.kinds and not re.search(_IS_SECRET, "\n".join(level.kinds)))
    return {end for level in others for end in level.data_keys}


def _line_up_to(text: str, position: int) -> str:
    return text[max(0, position - _WIDEST_INDENT) : position].rpartition("\n")[2]


def _after_key(text: str, start: int, end: int, *, is_data: bool) -> Iterator[Span]:
    if flow := re.compile(_FLOW_START).match(text, end):
        yield from _in_flow(text, flow.end())
        return
    line_end = text.find("\n", end) % (len(text) + 1)
    yield from _in_line(text, end, line_end)
    before = _line_up_to(text, start).rstrip("\"'")
    if before.strip(" \t-"):
        return
    # The keys inside a block scalar are part of the value.
    column, key_column = len(before), (-1 if text[end:line_end].lstrip()[:1] in ("|", ">") else None)
    for line in re.compile(_LINE).finditer(text, line_end + 1):
        indent, is_item, content = len(line[1].expandtabs()), bool(line[2]), line[3]
        key = re.match(_KEY, content)
        is_entry = content.strip() and not content.startswith(("#", "{{"))
        if is_entry and indent <= column:
            # A line that is indented too little is often the very one that a finding shows.
            is_own = not is_data or re.match(_SECRETS_OWN_KEY, content)
            if (key or is_item) if indent < column else (key and is_own and not is_item):
                return
        if is_entry and key_column is None:
            key_column = indent
        keeps_key = key and key_column is not None and indent <= key_column
        yield from _in_line(text, line.start(3) + (key.end() if key and keeps_key else 0), line.end())


def _in_line(text: str, start: int, end: int) -> Iterator[Span]:
    """All but a template's actions, in which only the strings can be values."""
    if re.fullmatch(r"\s*(?:[|>][-+\d]{0,2}\s*)?", text[start:end]):
        return
    for action in [*re.compile(_ACTION).finditer(text, start, end), None]:
        stop = action.start() if action else end
        if text[start:stop].strip(" \t\"':"):
            yield stop - len(text[start:stop].lstrip()), start + len(text[start:stop].rstrip())
        if action:
            strings = re.compile(rf"((?:include|template|required|define)\s+)?({_STRING}|`[^`]*`)")
            yield from (it.span(2) for it in strings.finditer(text, *action.span()) if not it[1] and len(it[2]) > 2)
            start = action.end()


def _in_flow(text: str, start: int) -> Iterator[Span]:
    depth, before = 0, ""
    tokens = re.compile(rf"""[\[\]{{}},:]|(?:{_STRING})|[^\s\[\]{{}},:](?:[^\n\[\]{{}},:]|:(?![\s"]))*""", re.DOTALL)
    for token in tokens.finditer(text, start):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth == 0:
            return
        is_key = depth == 1 and before in ("{", ",") and text.startswith(":", token.end())
        if not is_key and token[0] not in ("[", "]", "{", "}", ",", ":"):
            yield token.start(), token.start() + len(token[0].rstrip())
        before = token[0]
