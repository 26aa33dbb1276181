"""What a Role or a binding allows that it did not before."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from preflight.argocd.controller.bodies import Body, list_at, text_at, texts_at
from preflight.diff.immutable import RBAC
from preflight.model.keys import ObjectKey
from preflight.model.words import listed

_MOST_CLAUSES = 3


def growth(key: ObjectKey, old: Body, new: Body) -> str:
    """A sentence, or nothing if access does not grow."""
    if key.group != RBAC:
        return ""
    if key.kind.endswith("Binding"):
        role = f"{text_at(new, 'roleRef', 'kind')} {text_at(new, 'roleRef', 'name')}"
        is_same_role = all(text_at(old, "roleRef", part) == text_at(new, "roleRef", part) for part in ("kind", "name"))
        had = _subjects(old) if is_same_role else []
        subjects = [subject for subject in _subjects(new) if subject not in had]
        return f"It gives {role} to {listed(subjects)}." if subjects else ""
    verbs: dict[str, dict[str, None]] = {}
    for group, resource, verb in _new_permissions(old, new):
        verbs.setdefault(f"{resource}.{group}".rstrip("."), {})[verb] = None
    resources: dict[tuple[str, ...], list[str]] = {}
    for resource, allowed in verbs.items():
        resources.setdefault(tuple(allowed), []).append(resource)
    clauses = [f"{listed(allowed)} on {listed(names)}" for allowed, names in resources.items()]
    clauses[_MOST_CLAUSES:] = ["and more"] * (len(clauses) > _MOST_CLAUSES)
    return f"It newly allows {'; '.join(clauses)}." if clauses else ""


def _subjects(binding: Body) -> list[str]:
    parts = [[text_at(it, part) for part in ("kind", "namespace", "name")] for it in list_at(binding, "subjects")]
    return [f"{kind} {f'{namespace}/{name}'.lstrip('/')}" for kind, namespace, name in parts]


def _new_permissions(old: Body, new: Body) -> Iterator[tuple[str, str, str]]:
    earlier = [_lists(rule) for rule in list_at(old, "rules")]
    for rule in map(_lists, list_at(new, "rules")):
        for wanted in product(*rule) if rule not in earlier else ():
            if not any(all(it in had or "*" in had for it, had in zip(wanted, one, strict=True)) for one in earlier):
                yield wanted[0], wanted[1], wanted[2]


def _lists(rule: object) -> tuple[list[str], ...]:
    """Groups, resources, verbs and names. A rule that names no object covers them all."""
    resources = texts_at(rule, "resources") + texts_at(rule, "nonResourceURLs")
    groups, names = texts_at(rule, "apiGroups") or [""], texts_at(rule, "resourceNames") or ["*"]
    return groups, resources, texts_at(rule, "verbs"), names
