from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.triage.fingerprints import fingerprint


def finding(text, line, path="values.yaml", **fields):
    return Finding(Severity.ERROR, SourceFile(path, text.encode()).at(line), "message", **{"rule": "r"} | fields)


def key(name, file="app.yaml"):
    return AppKey(None, "argocd", name, file)


def prints(*findings):
    return [named.fingerprint for named in fingerprint(findings)]


def test_stored_fingerprints_stay_valid():
    assert prints(finding("a: 1\n", 1, subject="a")) == ["b3d8244ca7b139f2a0c94e7670b07bdc"]


def test_survives_moved_and_reindented_lines():
    assert prints(finding("a: 1\n", 1)) == prints(finding("top:\r\n  a: 1\r\n", 2))


def test_a_subject_survives_an_edit_of_the_line():
    assert prints(finding("a: 1\n", 1, subject="a")) == prints(finding("a: 2\n", 1, subject="a"))


def test_rule_file_subject_and_application_each_make_another_finding():
    changes = [{}, {"rule": "other"}, {"path": "b.yaml"}, {"subject": "b"}, {"app": key("web")}]
    assert len({prints(finding("a: 1\n", 1, **change))[0] for change in changes}) == len(changes)


def test_a_warning_is_the_same_whichever_of_its_applications_it_names():
    warning = finding("a: 1\n", 1)._replace(severity=Severity.WARNING)
    assert prints(warning._replace(app=key("a"))) == prints(warning._replace(app=key("b")))


def test_occurrences_are_told_apart_whatever_their_order():
    first, second = finding("a: 1\na: 1\n", 1), finding("a: 1\na: 1\n", 2)
    assert len(set(prints(first, second))) == 2
    assert prints(first, second) == prints(second, first)[::-1]


def test_a_new_occurrence_does_not_take_the_fingerprint_of_an_old_one():
    [old] = fingerprint([finding("a: 1\na: 1\n", 2)])
    kept, new = fingerprint([old, finding("a: 1\na: 1\n", 1)], first=1)
    assert kept.fingerprint == old.fingerprint != new.fingerprint


def test_only_namesakes_get_the_rest_of_their_key():
    dev, prod = (finding("a: 1\n", 1, app=key("web", f"{place}/web.yaml")) for place in ("dev", "prod"))
    [alone], [first, second] = fingerprint([dev]), fingerprint([dev, prod], {"web"})
    assert len({alone.fingerprint, first.fingerprint, second.fingerprint}) == 3
    assert (first.other_fingerprint, second.other_fingerprint) == (alone.fingerprint, "")
    assert alone.other_fingerprint == first.fingerprint
