"""Values files and manifests: written by the grammar, then mutated, padded and encoded."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from tests.differential import grammar
from tests.differential import vocabulary as words
from tests.differential.chance import Chance

# go-yaml reads 512 bytes at a time; Kubernetes' decoders and Go's line reader, 4,096.
_BUFFERS = (512, 1024, 4096, 4096, 4096, 8192)


class File(NamedTuple):
    name: str
    content: bytes


def generate_file(chance: Chance) -> File:
    is_json = chance.maybe(0.2)
    name = "values.json" if chance.maybe(0.6 if is_json else 0.01) else chance.choice(["values.yaml", "app.yml"])
    text = _json_stream(chance) if is_json else _at_a_limit(chance) if chance.maybe(0.01) else _yaml_stream(chance)
    content = text.encode()
    for _ in range(chance.choice((0, 0, 0, 0, 1, 1, 2, 4))):
        content = chance.choice(_MUTATIONS)(content, chance)
    if chance.maybe(0.15):
        content = content.replace(b"\n", chance.choice([b"\r\n", b"\r\n", b"\r\n", b"\r", b"\r\r\n"]))
    if chance.maybe(0.15):
        content = content.rstrip(b"\n")
    if chance.maybe(0.12):
        content = _pad_to_a_buffer(content, chance)
    return File(name, _encode(content, chance) if chance.maybe(0.1) else content)


def _yaml_stream(chance: Chance) -> str:
    def separator() -> str:
        return chance.choice(words.UNUSUAL_SEPARATORS if chance.maybe(2 * chance.oddness) else words.SEPARATORS)

    writer, manifest_share = grammar.YamlWriter(chance), chance.choice((0.0, 0.8, 1.0))
    text = separator() if chance.maybe(0.25) else ""
    for number in range(chance.choice((1, 1, 1, 2, 3))):
        tree = grammar.manifest_tree(chance) if chance.maybe(manifest_share) else grammar.values_tree(chance)
        if not chance.odd():
            writer.anchors.clear()
        text += (separator() if number else "") + writer.document(tree)
    return text + (separator() if chance.maybe(0.1) else "") + (words.MARKER_COMMENTS if chance.maybe(0.4) else "")


def _json_stream(chance: Chance) -> str:
    def value() -> str:
        make = chance.choice([grammar.manifest_tree] * 3 + [grammar.values_tree, grammar.image_manifest_tree])
        return grammar.as_json(make(chance), chance) + chance.choice(["\n", "\n", "", " ", "\n---\n", " \n\n"])

    text = chance.mostly([""], ["\n", " ", "\u00a0", "\f"]) + "".join(
        value() for _ in range(chance.choice((1, 1, 2, 3)))
    )
    return text + chance.mostly(
        [""], ["null", "]", "}", "1", "a\n", "# c\n", words.MARKER_COMMENTS, _yaml_stream(chance)]
    )


def _at_a_limit(chance: Chance) -> str:
    """Near go-yaml's limit on aliases."""
    width, text = chance.randint(3, 14), "kind: A\n"
    text += f"l0: &l0 [{', '.join('x' * chance.randint(1, 150))}]\n"
    for level in range(1, chance.randint(2, 4)):
        text += f"l{level}: &l{level} [{', '.join([f'*l{level - 1}'] * width)}]\n"
    return text + chance.choice(["", "m: &m {a: *l1}\nn: {<<: [*m, *m, *m]}\n"]) + words.MARKER_COMMENTS


def _insert(content: bytes, chance: Chance) -> bytes:
    at = chance.randint(0, len(content))
    return content[:at] + chance.choice(words.FRAGMENTS) + content[at + chance.choice((0, 0, 1)) :]


def _delete(content: bytes, chance: Chance) -> bytes:
    at = chance.randint(0, len(content))
    return content[:at] + content[at + chance.choice((1, 1, 2, 5, len(content))) :]


def _change_a_line(content: bytes, chance: Chance) -> bytes:
    lines = content.splitlines(keepends=True) or [b""]
    at, fragment = chance.randrange(len(lines)), chance.choice(words.FRAGMENTS)
    line = lines[at]
    ends = [fragment + line, line.rstrip(b"\n") + fragment + b"\n"]
    lines[at] = chance.choice(
        [b"", b"# " + line, b" " + line, line.lstrip(), line + chance.choice(lines), *ends, *ends]
    )
    return b"".join(lines)


_MUTATIONS = (_insert, _insert, _delete, _change_a_line, _change_a_line)


def _pad_to_a_buffer(content: bytes, chance: Chance) -> bytes:
    """Make a buffer end at, or next to, some byte of the content or the end of its last line."""
    size = chance.choice(_BUFFERS) + chance.choice((0, 0, 0, -1, 1, -2, 2, -3))
    if chance.maybe(0.35):
        content = content.rstrip(b"\r\n")
        last_line = len(content.rpartition(b"\n")[2])
        return (
            content
            + b" #".ljust(size - last_line, chance.choice((b"x", b" ")))
            + chance.choice((b"", b"", b"\r", b"\n"))
        )
    unusual = [at for at, octet in enumerate(content) if not 32 <= octet < 127 and octet != 10]
    at = (
        chance.choice(unusual) if unusual and chance.maybe(0.7) else chance.choice((0, chance.randint(0, len(content))))
    )
    room = max(size - at - 1, 1)
    return chance.choice((b"#" * room, b"#" * room, b" " * room, b"\n" * room)) + b"\n" + content


def _encode(content: bytes, chance: Chance) -> bytes:
    encoding = chance.mostly(["utf-8", "utf-8", "utf-16-le", "utf-16-be"], ["utf-32-le", "utf-32-be", "latin-1"])
    if encoding == "utf-8":
        return codecs.BOM_UTF8 * chance.mostly([1], [2, 3]) + content
    text = "\ufeff" * chance.mostly([1], [0, 2]) + content.decode(errors="surrogateescape")
    encoded = text.encode(encoding, "ignore" if encoding == "latin-1" else "surrogatepass")
    return chance.choice(_MUTATIONS)(encoded, chance) if chance.odd() else encoded
