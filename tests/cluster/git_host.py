"""One git repository, served under any https:// address through a proxy on loopback."""

import gzip
import secrets
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import git

from tests.harness.processes import LOOPBACK


def commit(files, folder):
    """Make what the folder `files` holds the next commit of the repository in `folder`, and give its id."""
    with git.Repo.init(folder, initial_branch="main") as repository:
        repository.git.set_persistent_git_options(c=["user.name=preflight", "user.email=preflight@example.com"])
        repository.git(work_tree=str(files)).add("--all", "--force")
        # With the same message, two cases could make the same commit, and Argo CD would answer from its cache.
        repository.git.commit("--allow-empty", "--message", secrets.token_hex())
        repository.git.reset("--hard")
        repository.git.clean("--force", "-d")
        return repository.git.rev_parse("HEAD")


class GitHost(ThreadingHTTPServer):
    """A proxy that is itself the far end of every tunnel. Use it in a `with` block."""

    def __init__(self, folder, certificate):
        super().__init__((LOOPBACK, 0), _Tunnel)
        self.proxy = f"http://{LOOPBACK}:{self.server_port}"
        self.folder = folder
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)


class _Tunnel(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.setup()
        self.close_connection = False

    def do_GET(self):
        self._reply("advertisement", b"001e# service=git-upload-pack\n0000" + self._upload_pack("--advertise-refs"))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self._reply(
            "result", self._upload_pack(body=gzip.decompress(body) if self.headers["Content-Encoding"] else body)
        )

    def log_message(self, *_):
        pass

    def _upload_pack(self, *flags, body=b""):
        command = ["git", "upload-pack", "--stateless-rpc", *flags, self.server.folder]
        return subprocess.run(command, input=body, capture_output=True, check=True).stdout

    def _reply(self, kind, content):
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
