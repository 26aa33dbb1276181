"""Results for the tests of the formats for code review and CI."""

from preflight.model.files import Edit, SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.model.results import ApplicationResult, CheckResult, FileResult, Status, Verdict
from preflight.triage.fingerprints import fingerprint

RULE = "values-read-as-manifest"
VALUES = SourceFile("addons/values.yaml", "kind: Déploiement\r\nx:\r\n  apiVersion: v1\r\n  metadata: {}".encode())
ROOT = SourceFile("apps/root.yaml", b"path: addons\n")
MARKUP = [
    "::error::forged",
    "a\n::set-output name=x::y",
    "a\r  ::stop-commands::x",
    "x ##[error]forged",
    "50%0A, a:b",
    "`` ` ```\n```\n# heading",
    "<img src=x onerror=y></details><!-- ]]>",
    "[link](https://example.com) ![image](x) www.example.com",
    "@someone #12 *bold* a|b &amp; \\",
    "\x1b[2J\x1b]0;title\x07\x9b\x00",
    "caf\udce9 \uffff",
]


def key(name, environment=None):
    return AppKey(environment, "argocd", name, ROOT.path)


def finding(**fields):
    start = VALUES.text.index("metadata")
    defaults = {
        "severity": Severity.ERROR,
        "location": VALUES.span(start, start + 9, "the third marker"),
        "message": "Argo CD reads this values file as a manifest",
        "other_lines": (1, 3),
        "related": (ROOT.at(1, "reads addons/"),),
        "app": key("root"),
        "tool": "Argo CD 3.4.3",
        "tool_error": "Failed to unmarshal",
        "fix": "quote the key",
        "edits": (Edit(VALUES, start, start + 8, '"metadata"'),),
        "rule": RULE,
    }
    return Finding(**defaults | fields)


def result(*findings, **fields):
    return CheckResult("3.4.3", tuple(fingerprint(findings, ())), **fields)


def many(**totals):
    """So many findings of each severity, the mildest first."""
    file = SourceFile("values.yaml", b"a: 1\n" * max(totals.values()))
    severities = [severity for severity in reversed(Severity) if severity in totals]
    return result(
        *(Finding(each, file.at(line + 1), "m", rule=RULE) for each in severities for line in range(totals[each]))
    )


def saying(text):
    """A result with `text` in every place that a repository can fill."""
    file = SourceFile(text, f"{text}\n".encode(errors="surrogateescape"))
    texts = dict.fromkeys(("message", "tool_error", "fix"), text)
    places = {"location": file.at(1, text), "related": (file.at(1, text),), "other_lines": ()}
    filled = finding(**texts, **places, app=key(text, text), notes=(text,), edits=(Edit(file, 0, 1, text),))
    return result(
        filled,
        filled._replace(severity=Severity.NOTE),
        fixed=(filled,),
        files=(FileResult(text, Verdict(None, text), Verdict(True)),),
        applications=(ApplicationResult(text, None, text, Status.UNCHECKED, reason=text),),
        notices=(text,),
        errors=(text,),
    )
