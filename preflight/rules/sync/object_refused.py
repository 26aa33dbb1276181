"""An object that the API server refuses to create, or a workload whose Pods it refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from preflight.analysis.objections import Wording, field_of, findings_of, for_pods, title
from preflight.analysis.sync_subject import SyncSubject
from preflight.kubernetes.bodies import ABSENT, children, get
from preflight.kubernetes.questions import OF_UPDATES, Cause, Effect
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.sync.plans import Plan
from preflight.sync.verdicts import Objection

_OF_OTHER_RULES = (*OF_UPDATES, Cause.NOT_SERVED, Cause.POD_SECURITY, Cause.POLICY)
_TYPES = {
    r"string|\[\]uint8": "a string",
    r"u?int\d*|integer|numeric|number|float\d*": "a number",
    r"bool(ean)?": "true or false",
    r"\[\].*|list|array": "a list",
}
# What the server's validation says, and what to do about it.
_ADVICE = {
    r"must be no more than (\d+) (?:characters|bytes)": r"shorten it to \1 characters",
    r"may not be (?:more|longer) than (\d+)": r"shorten it to \1 characters",
    r"a valid label must": "use only letters, digits, -, _ and ., with a letter or digit at each end",
    r"RFC 1123|DNS-1035": "use only lower-case letters, digits and -, with a letter or digit at each end",
    r"less than or equal to (\S+) limit of (\S+)": r"raise the \1 limit too, or request at most \2",
    r"leading or trailing whitespace": "remove the space or line break at its start or end",
    r"a valid config key": "use only letters, digits, -, _ and . in the key",
    r"may not (?:be specified when|specify more than|have more than)": "keep only one of the fields that conflict",
    r"must be between (\d+) and (\d+)": r"use a number from \1 to \2",
    r"should be (greater|less) than (or equal to )?(\S+)": r"use a number that is \1 than \2\3",
    r"should match '(.*)'": r"write a value that matches \1",
}


def check(subject: SyncSubject) -> Iterator[Finding]:
    return findings_of(subject, _is_refused, partial(_wording, subject.plan))


def _is_refused(objection: Objection) -> bool:
    fault = objection.fault
    is_refusal = fault.effect in (Effect.REFUSED, Effect.POD_REFUSED)
    return is_refusal and fault.cause not in _OF_OTHER_RULES and not objection.stops_comparison


def _wording(plan: Plan, objection: Objection) -> Wording:
    if objection.fault.effect is Effect.POD_REFUSED:
        return for_pods(plan, objection, *_reason_and_fix(objection))
    return Wording(Severity.ERROR, "The sync fails", *_reason_and_fix(objection))


def _reason_and_fix(objection: Objection) -> tuple[str, str]:
    fault, field = objection.fault, field_of(objection)
    value = get(objection.target.resource.body, *fault.paths[0])
    match fault.cause:
        case Cause.QUANTITY:
            return f"{field} is not a quantity", _quantity(value)
        case Cause.BASE64:
            other = ", or put it under stringData" if objection.target.key.kind == "Secret" else ""
            return f"{field} is not base64", f"encode it, as b64enc does in a template{other}"
        case Cause.WRONG_TYPE:
            wanted = next((name for form, name in _TYPES.items() if re.fullmatch(form, fault.hint)), "a map")
            return f"{field} must be {wanted}", _retyped(value, wanted)
        case Cause.UNKNOWN_FIELD:
            fix = f"write it as {fault.hint}" if fault.hint else "remove it from the manifest"
            return f"server-side apply refuses {field}, since there is no such field", fix
        case Cause.DUPLICATE:
            return f"{field} repeats an earlier entry", "remove one of the two, or give it another name"
        case Cause.REQUIRED:
            return f"{field} is required", "give it a value"
        case Cause.NOT_FOUND:
            what = "volume" if {"volumeMounts", "volumeDevices"} & set(fault.paths[0]) else "entry"
            return f"{field} names no {what} of the object", f"add that {what}, or leave this out together with it"
        case Cause.NOT_SUPPORTED:
            choices = re.findall(r'"([^"]+)"', fault.detail.partition("supported values: ")[2])
            similar = closest(str(value).lower(), [choice.lower() for choice in choices], 0.75)
            meant = [choice for choice in choices if choice.lower() == similar]
            fix = f"write {meant[0]}" if meant else f"use one of {', '.join(choices)}"
            return f"{field} is not among the allowed values", fix
        case Cause.SELECTOR:
            reason = f"the selector of {title(objection)} does not match the labels of its Pods"
            return reason, "give the Pods every label of the selector, with the same value"
        case Cause.TOO_LARGE if "262144" in fault.detail and not objection.question.manifest.server_side:
            reason = f"{title(objection)} is too large for the annotation in which client-side apply keeps a copy"
            return reason, "set the sync option ServerSideApply=true, on the Application or in the object's annotation"
        case Cause.TOO_LARGE:
            return f"{title(objection)} is too large", "split it, or keep the data outside the cluster's API"
        case Cause.OPTIONS:
            return (
                f"{title(objection)} has Force=true under server-side apply",
                "add Replace=true, or remove Force=true",
            )
    advice = (found.expand(fix) for form, fix in _ADVICE.items() if (found := re.search(form, fault.detail)))
    return f"the API server refuses {field}", next(
        advice, f"change it to meet the server's rule: {_rule(fault.detail)}"
    )


def _rule(detail: str) -> str:
    """Less the value, which comes first."""
    return re.sub(r'^[A-Z][a-z ]+: (?:(?:"(?:[^"\\]|\\.)*"|\{.*\}|\[.*\]|\S+): )?', "", detail)[:200]


def _quantity(value: object) -> str:
    size = re.fullmatch(r"\s*([\d.]+)\s*([kmgt])(?:i?b|i|)\s*", str(value), re.IGNORECASE)
    if size:
        return f"write {size[1]}{size[2].upper()}i"
    return "write a number with a unit that Kubernetes knows, such as 500m, 128Mi or 1Gi"


def _retyped(value: object, wanted: str) -> str:
    if wanted == "a string" and value is not ABSENT and not isinstance(value, dict | list):
        return "quote it; where a template prints it, add `| quote` there"
    if wanted in ("a number", "true or false") and isinstance(value, str):
        return f"write {wanted} with no quotes, in the template too"
    if wanted == "a list" and children(value):
        return "write it as a list, with a dash before each item"
    return f"write it as {wanted}"
