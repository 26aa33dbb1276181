"""A stand-in for GitHub on loopback: one private repository, the events that it sends, and its API for comments."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from preflight.fetch.charts.credentials import Login
from tests.servers.content import GitRepository
from tests.servers.web import Reply

NAME = "team/deploy"
TOKEN = "stand-in-token"
NUMBER = 7
BOT = {"login": "github-actions[bot]", "type": "Bot"}
_ISSUES = f"/api/v3/repos/{NAME}/issues"


class GitHub:
    def __init__(self, web, workspace):
        self.web = web
        self.workspace = workspace
        self.repository = GitRepository(web.folder / NAME)
        self.repository.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.comments = []
        self.read_only = False
        self.tokens = {NAME: TOKEN}
        self.event_name, self.event, self.sha = "", {}, ""
        web.intercept = self._answer

    @property
    def variables(self):
        """What a runner tells a step about the server."""
        return {
            "GITHUB_SERVER_URL": self.web.url,
            "GITHUB_API_URL": f"{self.web.url}/api/v3",
            "GITHUB_REPOSITORY": NAME,
        }

    def pull_request(self, files, *, meanwhile=None, checkout_head=False):
        """Open a pull request, let main go on, and check out the merge commit."""
        git = self.repository.git
        base = git("rev-parse", "main")
        git("switch", "--force-create", "change")
        self.repository.commit(files)
        head = self.repository.commit({})
        git("switch", "main")
        self.repository.commit(meanwhile or {})
        git("switch", "--detach")
        git("merge", "--no-ff", "--no-edit", head)
        git("update-ref", f"refs/pull/{NUMBER}/merge", "HEAD")
        merge = git("rev-parse", "HEAD")
        git("switch", "main")
        payload = {"number": NUMBER, "head": {"sha": head, "ref": "change"}, "base": {"sha": base, "ref": "main"}}
        self.start("pull_request", head if checkout_head else merge, number=NUMBER, pull_request=payload)

    def start(self, name, sha, **payload):
        """Send an event, and leave in the workspace what actions/checkout does: one commit, and no credentials."""
        self.event_name, self.sha = name, sha
        self.event = {"repository": {"default_branch": "main", "full_name": NAME}, **payload}
        checkout = GitRepository(self.workspace)
        checkout.git("config", "remote.origin.url", f"{self.web.url}/{NAME}")
        checkout.git("fetch", "--depth=1", self.repository.url, f"+{sha}:refs/remotes/pull/{NUMBER}/merge")
        checkout.git("switch", "--detach", sha)

    def add_comment(self, body, user=BOT):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})

    def _answer(self, request):
        url, given = urlsplit(request.path), request.headers.get("Authorization")
        if url.path.startswith("/api/"):
            return self._api(request, url) if given == f"Bearer {TOKEN}" else Reply(401)
        token = self.tokens.get("/".join(url.path.split("/")[1:3]))
        if token and given != Login("x-access-token", token).header:
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        return None

    def _api(self, request, url):
        if (request.method, url.path) == ("GET", f"{_ISSUES}/{NUMBER}/comments"):
            query = dict(parse_qsl(url.query))
            size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
            link = {"Link": f'<{self.web.url}{url.path}?per_page={size}&page={page + 1}>; rel="next"'}
            listed = json.dumps(self.comments[(page - 1) * size : page * size]).encode()
            return Reply(200, listed, link if page * size < len(self.comments) else {})
        if self.read_only or request.method == "GET":
            return Reply(403, b'{"message": "Resource not accessible by integration"}')
        body = json.loads(request.body)["body"]
        if len(body) > 65_536:
            return Reply(422)
        if (request.method, url.path) == ("POST", f"{_ISSUES}/{NUMBER}/comments"):
            self.add_comment(body)
            return Reply(201, b"{}")
        if request.method == "PATCH" and (match := re.fullmatch(rf"{_ISSUES}/comments/(\d+)", url.path)):
            self.comments[int(match[1]) - 1]["body"] = body
            return Reply(200, b"{}")
        return Reply(404)
