"""Kubernetes' rules for names, label keys and label values. Each function gives the API server's complaint, or None."""

from __future__ import annotations

import re

_PART = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_DNS_LABEL = re.compile(_PART)
_SUBDOMAIN = re.compile(rf"{_PART}(?:\.{_PART})*")
_NAME = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")
_ENDS = "and must start and end with an alphanumeric character"


def _complaint(text: str, pattern: re.Pattern[str], longest: int, rule: str) -> str | None:
    if len(text) > longest:
        return f"must be no more than {longest} characters"
    return None if pattern.fullmatch(text) else f"{rule}, {_ENDS}"


def check_object_name(text: str) -> str | None:
    rule = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.'"
    return _complaint(text, _SUBDOMAIN, 253, rule)


def check_namespace(text: str) -> str | None:
    rule = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-'"
    return _complaint(text, _DNS_LABEL, 63, rule)


def check_label_key(text: str) -> str | None:
    prefix, slash, name = text.rpartition("/")
    if slash and (complaint := check_object_name(prefix)):
        return f"prefix part {complaint}"
    complaint = _complaint(name, _NAME, 63, "must consist of alphanumeric characters, '-', '_' or '.'")
    return complaint and f"name part {complaint}"


def check_label_value(text: str) -> str | None:
    rule = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.'"
    return _complaint(text, _NAME, 63, rule) if text else None
