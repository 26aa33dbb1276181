"""Charts in an OCI registry."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast
from urllib.parse import urlencode, urljoin

from preflight.fetch import urls
from preflight.fetch.charts.credentials import DOCKER_HUB, IDENTITY_TOKEN, Access, Login, registry_login
from preflight.fetch.http import BadStatus, Client, NoTls
from preflight.fetch.network import Network
from preflight.model.errors import GapReason, Refused, Unchecked
from preflight.system import cache

T = TypeVar("T")

_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_PATH = re.compile(r"[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_TAG_PAGES = 1000


class NoSuchTag(Refused):
    """The registry has nothing under this name and tag."""


def split_reference(reference: str) -> tuple[str, str, str]:
    """The repository, chart and version of `oci://host/path/chart[:VERSION|@VERSION]`."""
    repository, _, last = reference.rstrip("/").rpartition("/")
    name, pinned, version = last.partition("@")
    name, _, tag = name.partition(":")
    if not urls.parse(repository).host or not name:
        raise Refused(f"{urls.redact(reference)} names no chart: write oci://HOST/PATH/CHART[:VERSION]")
    return repository, name, version if pinned else tag


class Registry:
    def __init__(self, url: str, network: Network, found_in_repository: bool) -> None:
        self.shown = urls.redact(url).rstrip("/")
        self._address = urls.parse(url)
        self._network = network
        self._found = found_in_repository
        self._scheme = "https"
        self._authorization: dict[str, str] = {}

    def versions(self, name: str) -> list[str]:
        # A tag cannot hold "+", so Helm writes "_".
        tags = self._remembered(name, "tags", lambda: self._ask(name, self._tags))
        return [str(tag).replace("_", "+") for tag in tags]

    def digest(self, name: str, version: str) -> str:
        """Of the chart's archive."""
        return self._digests(name, version)[1]

    def manifest_digest(self, name: str, version: str) -> str:
        return self._digests(name, version)[0]

    def _digests(self, name: str, version: str) -> list[str]:
        reference = version.replace("+", "_")
        if not _TAG.fullmatch(reference) and not _DIGEST.fullmatch(reference):
            raise NoSuchTag(f"{version!r} is not a valid tag for {self.shown}/{name}")

        def fetch() -> list[str]:
            return self._ask(name, lambda client, base: self._read_manifest(client, base, reference), f":{version}")

        return self._remembered(name, f"manifests/{reference}", fetch)

    def archive_url(self, name: str, version: str) -> str:
        return f"{self.shown}/{name}:{version}"

    def archive(self, name: str, version: str) -> tuple[Path, str]:
        digest = self.digest(name, version)
        return self._ask(name, lambda client, base: client.archive(f"{base}/blobs/{digest}", digest, "*/*")), version

    def _remembered(self, name: str, question: str, fetch: Callable[[], T]) -> T:
        """Asked once a run, and kept for runs with --offline."""
        key = cache.key(self.shown, name, question)

        def answer() -> T:
            if self._network.offline and (kept := cache.read_blob("registry", key)):
                return cast(T, json.loads(kept))
            self._network.permit(f"{self.shown}/{name}", found_in_repository=self._found)
            self._network.announce(f"{self.shown}/{name} ({question})")
            fetched = fetch()
            cache.write_blob("registry", key, json.dumps(fetched).encode())
            return fetched

        return self._network.once(("registry", key, self._found), answer)

    def _tags(self, client: Client, base: str) -> list[str]:
        tags: list[str] = []
        url = f"{base}/tags/list"
        for _ in range(_TAG_PAGES):
            with client.open(url) as response:
                body = client.read(response)
            tags += json.loads(body)["tags"] or []
            if "next" not in response.links:
                return tags
            url = urljoin(url, response.links["next"]["url"])
        raise Unchecked(f"{base}: the list of tags does not end", GapReason.LIMIT)

    def _read_manifest(self, client: Client, base: str, reference: str) -> list[str]:
        """Its own digest, and that of the chart in it."""
        with client.open(f"{base}/manifests/{reference}", {"Accept": _MANIFEST}) as response:
            body = client.read(response)
        promised = reference if _DIGEST.fullmatch(reference) else response.headers.get("Docker-Content-Digest", "")
        own = f"sha256:{hashlib.sha256(body).hexdigest()}"
        if _DIGEST.fullmatch(promised) and promised != own:
            message = f"{base}: the manifest of {reference} does not have the digest given for it"
            raise Unchecked(message, GapReason.UNREACHABLE)
        for layer in json.loads(body).get("layers", []):
            if layer["mediaType"] in _CHART_LAYERS and _DIGEST.fullmatch(layer["digest"]):
                return [own, layer["digest"]]
        raise Unchecked(f"{base}: {reference} is not a Helm chart", GapReason.NOT_FOLLOWED)

    def _ask(self, name: str, request: Callable[[Client, str], T], version: str = "") -> T:
        path = "/".join(filter(None, (self._address.path.strip("/"), name)))
        if not _PATH.fullmatch(path):
            raise Refused(f"{self.shown}/{name} is not a valid OCI reference")
        try:
            try:
                return self._authorised(self._scheme, path, request)
            except NoTls:
                own = not self._found and self._address.host in _LOOPBACK
                if not own and not self._network.names_host(self._address):
                    raise
                answer = self._authorised("http", path, request)
                self._scheme = "http"
                return answer
        except BadStatus as error:
            if error.status == 404:
                raise NoSuchTag(f"{self.shown}/{name}{version}: not found") from error
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Unchecked(f"{self.shown} does not answer as an OCI registry does", GapReason.UNREACHABLE) from error

    def _authorised(self, scheme: str, path: str, request: Callable[[Client, str], T]) -> T:
        host = "registry-1.docker.io" if self._address.authority in DOCKER_HUB else self._address.authority
        base = f"{scheme}://{host}/v2/{path}"
        client = Client(base, self._network, self._found, Access(self._authorization.get(path)))
        try:
            return request(client, base)
        except BadStatus as error:
            # Only the registry itself, and no server that it redirects to, may say where the login goes.
            if error.status != 401 or urls.parse(error.url).origin != client.origin:
                raise
            self._authorization[path] = self._meet(error, path)
        client.access = Access(self._authorization[path])
        return request(client, base)

    def _meet(self, refusal: BadStatus, path: str) -> str:
        """The Authorization header that a challenge asks for."""
        kind, _, rest = refusal.challenge.partition(" ")
        login = registry_login(self._address.authority)
        if kind.lower() == "basic" and login:
            return login.header
        from urllib.request import parse_http_list, parse_keqv_list

        challenge = parse_keqv_list(parse_http_list(rest))
        if kind.lower() != "bearer" or not challenge.get("realm"):
            raise refusal
        query = {"service": challenge.get("service") or "", "scope": f"repository:{path}:pull"}
        try:
            return f"Bearer {self._token(challenge['realm'], query, login)}"
        except BadStatus as error:
            raise Unchecked(str(error), error.reason) from error

    def _token(self, realm: str, query: dict[str, str], login: Login | None) -> str:
        foreign = self._found or urls.parse(realm).host != self._address.host
        form = None
        if login and login.user == IDENTITY_TOKEN:
            form = {**query, "grant_type": "refresh_token", "refresh_token": login.password, "client_id": "preflight"}
        else:
            realm += ("&" if "?" in realm else "?") + urlencode(query)
        client = Client(realm, self._network, foreign, Access(login.header if login and not form else None))
        with client.open(realm, form=form) as response:
            body = client.read(response)
        answer = json.loads(body)
        token = str(answer.get("token") or answer["access_token"])
        if not token.isprintable():
            raise ValueError("not a token")
        return token
