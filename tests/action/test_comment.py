import pytest

from preflight.action.comment import Comments
from preflight.action.review import Review
from preflight.compare.objects import Change
from preflight.diff.results import ApplicationDiff, DiffResult, FieldDiff, ObjectDiff
from preflight.model.keys import AppKey, ObjectKey
from tests.action.github import NAME, NUMBER, TOKEN, GitHub
from tests.report.review_samples import finding, many, result
from tests.servers.web import Reply, WebServer

PERSON = {"login": "someone", "type": "User"}


@pytest.fixture
def publish(github):
    comments = Comments(github.variables["GITHUB_API_URL"], NAME, str(NUMBER), TOKEN)
    return lambda checked, key="job": comments.publish(Review(checked), key)


def test_nothing_to_say_starts_no_comment(github, publish):
    assert publish(result()) is None
    assert github.comments == []


@pytest.mark.parametrize("earlier", [0, 99, 100, 250])
def test_one_comment_is_updated_in_place_on_any_page(github, publish, earlier):
    for _ in range(earlier):
        github.add_comment("Looks good", PERSON)
    publish(result(finding()))
    assert "1 error" in github.comments[-1]["body"]
    publish(result())
    assert len(github.comments) == earlier + 1
    assert "nothing to report" in github.comments[-1]["body"]


def test_each_use_of_the_action_has_its_own_comment(github, publish):
    publish(result(finding()), "one")
    publish(result(finding()), "other")
    assert len(github.comments) == 2


def test_a_persons_copy_of_the_comment_is_left_alone(github, publish):
    publish(result(finding()))
    github.comments[0]["user"] = PERSON
    publish(many(warning=2))
    assert ["1 error" in comment["body"] for comment in github.comments] == [True, False]


def of_many_rules(count):
    """The findings of one rule would be summed up, and so make no long report."""
    return result(*(one._replace(rule=f"rule-{one.line // 3}") for one in many(error=count).findings))


def test_a_long_report_fits(github, publish):
    assert publish(of_many_rules(2000)) is None
    assert "did not fit" in github.comments[0]["body"]


def test_a_refusal_is_a_notice(github, publish):
    github.read_only = True
    assert "pull-requests: write" in publish(result(finding()))


@pytest.mark.parametrize("reply", [Reply(502), Reply(200, b"<html>"), Reply(200, b'{"message": "?"}')])
def test_an_outage_is_a_notice_that_blames_no_permission(github, publish, reply):
    github.web.intercept = lambda request: reply
    notice = publish(result(finding()))
    assert "was not written" in notice
    assert "pull-requests" not in notice


def changes(count):
    def one(number):
        field = FieldDiff(("data", f"key-{number}"), Change.CHANGED, "é" * 50, f"value {number}")
        changed = ObjectDiff(ObjectKey("", "ConfigMap", "shop", f"settings-{number}"), Change.CHANGED, (field,))
        return ApplicationDiff(AppKey(None, "argocd", f"app-{number}", "app.yaml"), Change.CHANGED, (changed,))

    return DiffResult("0" * 40, tuple(map(one, range(count))))


@pytest.mark.parametrize(
    ("findings", "changed", "least", "most"), [(900, 900, 15, 24), (1, 900, 55, 65), (900, 1, 0, 1)]
)
def test_findings_and_diff_share_the_limit(findings, changed, least, most):
    text = Review(of_many_rules(findings), changes(changed)).markdown(65_000)
    assert 55_000 < len(text.encode()) <= 65_000
    diff = text.partition("\n## ")[2]
    assert "key-0" in diff
    assert least * 1000 < len(diff.encode()) < most * 1000


@pytest.mark.slow
@pytest.mark.parametrize("variable", ["SSL_CERT_DIR", "SSL_CERT_FILE"])
def test_a_server_with_a_private_authority_gets_the_comment_once_that_is_trusted(variable, tmp_path, monkeypatch):
    with WebServer(tmp_path / "server", tls=True) as web:
        github = GitHub(web, tmp_path / "workspace")
        comments = Comments(github.variables["GITHUB_API_URL"], NAME, str(NUMBER), TOKEN)
        assert "SSLError" in comments.publish(Review(result(finding())), "job")
        monkeypatch.setenv(variable, str(web.certificate.parent if variable.endswith("DIR") else web.certificate))
        assert comments.publish(Review(result(finding())), "job") is None
        assert len(github.comments) == 1
