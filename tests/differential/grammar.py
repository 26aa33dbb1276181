"""Trees of values and manifests, and the many ways to write one as YAML or JSON.

In a tree, a string is a scalar as it is typed, a list is a sequence, and `Pairs` is a mapping that may repeat keys.
"""

from __future__ import annotations

import json
from typing import Any

from tests.differential import vocabulary as words
from tests.differential.chance import Chance


class Pairs(list):
    pass


def values_tree(chance: Chance, depth: int = 0) -> Pairs:
    def pair() -> tuple[str, Any]:
        return chance.mostly(words.KEYS, words.UNUSUAL_KEYS), any_tree(chance, depth + 1)

    return Pairs(chance.several(pair, 0 if depth else 1, 5 - depth))


def any_tree(chance: Chance, depth: int = 1) -> Any:
    if depth > 3 or chance.maybe(0.6):
        return chance.choice(words.UNUSUAL_SCALARS if chance.maybe(2 * chance.oddness) else [*words.SCALARS, ""])
    if chance.maybe(0.6):
        return values_tree(chance, depth)
    return chance.several(lambda: any_tree(chance, depth + 1), 0, 3)


def manifest_tree(chance: Chance, depth: int = 0) -> Any:
    def field(name: str, usual: Any) -> list[tuple[str, Any]]:
        if not chance.odd():
            return [(name, usual)]
        other = any_tree(chance, 2)
        return chance.choice(
            [[], [(name, other)], [(name.title(), usual)], [(name, other), (name, usual)], [(name, "")]]
        )

    def strings(name: str) -> list[tuple[str, Any]]:
        return field(name, Pairs(field("team", "web") + field("tier", chance.choice(words.SCALARS)))) * chance.maybe(
            0.5
        )

    version, kind = chance.mostly(
        [("v1", "ConfigMap"), ("apps/v1", "Deployment"), ("v1", "List")],
        [
            ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
            ("a/b/c", "A"),
            ("/", "A"),
            ("a/", "A"),
            ("v1", '""'),
        ],
    )
    metadata = Pairs(field("name", "web") + field("namespace", "shop") + strings("labels") + strings("annotations"))
    pairs = Pairs(field("apiVersion", version) + field("kind", kind) + field("metadata", metadata))
    if (kind == "List" or chance.odd()) and depth < 2:
        pairs += field("items", chance.several(lambda: manifest_tree(chance, depth + 1), 0, 2))
    if chance.maybe(0.5):
        pairs += field(chance.choice(["spec", "data", "status"]), values_tree(chance, 2))
    return any_tree(chance) if chance.maybe(chance.oddness / 4) else pairs


def image_manifest_tree(chance: Chance, depth: int = 0) -> Pairs:
    """Near to an OCI image manifest, which newer releases excuse in a JSON file."""
    fields = {"schemaVersion": "2", "mediaType": "a", "size": "7", "data": "aGVsbG8=", "urls": ["a"], "os": "linux"}
    fields["annotations"] = Pairs([("a", "b")])
    if depth < 2:
        fields |= {name: image_manifest_tree(chance, depth + 1) for name in ("config", "platform")}
        fields["layers"] = [image_manifest_tree(chance, depth + 1)]
    chosen = chance.sample(sorted(fields), chance.randint(0, 4))
    return Pairs(
        (name.upper() if chance.odd() else name, any_tree(chance, 3) if chance.odd() else fields[name])
        for name in chosen
    )


def as_json(tree: Any, chance: Chance) -> str:
    comma = chance.choice([",", ", ", ",\n  "])
    if isinstance(tree, Pairs):
        return "{" + comma.join(f"{json.dumps(key)}: {as_json(value, chance)}" for key, value in tree) + "}"
    if isinstance(tree, list):
        return "[" + comma.join(as_json(item, chance) for item in tree) + "]"
    is_literal = tree in ("true", "false", "null", "80", "2", "7", "1.5") or tree.startswith('"')
    is_number = tree.lstrip("-")[:1].isdigit() and chance.odd()
    return tree if is_literal or is_number else json.dumps(tree, ensure_ascii=chance.maybe(0.5)) if tree else "null"


class YamlWriter:
    def __init__(self, chance: Chance) -> None:
        self.chance = chance
        self.anchors: list[str] = []
        self.flow_share = chance.choice((0.0, 0.1, 0.6))
        self.anchor_share = chance.choice((0.0, 0.0, 0.3))

    def document(self, tree: Any) -> str:
        if not isinstance(tree, list) or not tree or self.chance.maybe(self.flow_share / 4):
            return self._flow(tree, "") + "\n"
        return self._block(tree, self.chance.mostly([""], ["", "", " "]))

    def _block(self, tree: list[Any], indent: str) -> str:
        text = ""
        for item in tree:
            if self.chance.maybe(0.1):
                text += self.chance.choice(["", indent]) + self.chance.choice(["", *words.COMMENTS]) + "\n"
            if not isinstance(tree, Pairs):
                text += f"{indent}-{self._below(item, indent, in_sequence=True)}"
                continue
            if self.anchors and self.chance.maybe(0.1):
                text += f"{indent}<<: {self._merged()}\n"
            key = self._key(item[0])
            explicit = self.chance.maybe(self.chance.oddness / 4)
            text += (
                f"{indent}? {key}\n{indent}:" if explicit else f"{indent}{key}{self.chance.mostly([':'], [':', ' :'])}"
            )
            text += self._below(item[1], indent, in_sequence=False)
        return text

    def _below(self, tree: Any, indent: str, *, in_sequence: bool) -> str:
        """What follows a `-` or a `key:`."""
        chance, deeper = self.chance, indent + self.chance.mostly(["  "], [" ", "    "])
        space = chance.mostly([" "], [" ", "  ", "\n" + deeper, "\t"])
        if isinstance(tree, str) and chance.maybe(0.05):
            header = self._properties() + chance.mostly(words.BLOCK_HEADERS, words.UNUSUAL_BLOCK_HEADERS)
            lines = chance.several(lambda: chance.mostly(words.BLOCK_LINES, words.UNUSUAL_BLOCK_LINES), 0, 3)
            return space + header + "\n" + "".join(f"{deeper}{line}\n" for line in lines)
        if isinstance(tree, str) or not tree or chance.maybe(self.flow_share):
            return (
                space + self._flow(tree, deeper) + chance.mostly(["\n"], [" \n", "\t\n", " # c\n", "\t# c\n", "\n\n"])
            )
        if in_sequence and chance.maybe(0.7):
            return " " + self._block(tree, indent + "  ").lstrip(" ")
        is_flush = not in_sequence and not isinstance(tree, Pairs) and chance.maybe(0.5)
        return f" {self._properties()}".rstrip() + "\n" + self._block(tree, indent if is_flush else deeper)

    def _flow(self, tree: Any, indent: str) -> str:
        chance = self.chance
        if self.anchors and chance.maybe(0.15):
            return self._alias()
        properties = self._properties()
        if isinstance(tree, str):
            return properties + (tree.replace(" ", chance.choice(["\n", "\n\n"]) + indent) if chance.odd() else tree)
        comma = chance.mostly([", ", ","], [f",\n{indent}", ",\n", " , ", ",\t", f", # c\n{indent}", f"\n{indent},"])
        is_map = isinstance(tree, Pairs)
        items = [self._flow_pair(*item, indent) if is_map else self._flow(item or "~", indent) for item in tree]
        opener, closer = chance.mostly(["{}"], ["{}", "[]"]) if is_map else "[]"
        return properties + opener + comma.join(items) + chance.mostly([""], [" ", ",", "\n"]) + closer

    def _flow_pair(self, key: str, value: Any, indent: str) -> str:
        colon = self.chance.mostly([": "], [":", " : ", f":\n{indent}", " :"])
        return self.chance.mostly([""], ["", "? "]) + self._key(key) + colon + self._flow(value, indent)

    def _key(self, key: str) -> str:
        if not self.chance.maybe(self.chance.oddness / 3):
            return key
        return self.chance.choice([json.dumps(key), self._properties() + key, self._alias() + " "])

    def _merged(self) -> str:
        alias = self._alias
        return self.chance.choice(
            [alias(), alias(), f"[{alias()}, {alias()}]", "{a: 1, b: ~}", f"[{{a: 2}}, {alias()}]"]
        )

    def _alias(self) -> str:
        return "*" + self.chance.choice(self.anchors or words.ANCHORS)

    def _properties(self) -> str:
        properties = [self.chance.choice(words.TAGS) + " "] if self.chance.maybe(self.chance.oddness / 3) else []
        if self.chance.maybe(self.anchor_share):
            self.anchors.append(self.chance.mostly(words.ANCHORS, words.ANCHORS + words.UNUSUAL_ANCHORS))
            properties.append(f"&{self.anchors[-1]} ")
        self.chance.shuffle(properties)
        return "".join(properties)
