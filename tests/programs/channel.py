"""A conda channel of stand-in programs, which print their version and note that they were started."""

import hashlib
import io
import json
import tarfile

from preflight.programs import downloads
from preflight.programs.needs import API_SERVER, ETCD

_ANSWERS = {API_SERVER: "Kubernetes v{}", ETCD: "etcd Version: {}"}


def script(tool, version, log="/dev/null"):
    return f"#!/bin/sh\necho started >> {log}\necho '{_ANSWERS.get(tool, 'v{}').format(version)}'\nexit\n"


def write_program(folder, tool, version, log="/dev/null", padding=0):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / tool.name).write_text(script(tool, version, log) + "#" * padding)
    (folder / tool.name).chmod(0o755)
    return str(folder / tool.name)


class Channel:
    def __init__(self, folder):
        self.folder = folder / downloads.subdir()
        self.records = {}
        for subdir in (self.folder, folder / "noarch"):
            subdir.mkdir(parents=True)
            (subdir / "repodata.json").write_text("{}")

    def publish(self, tool, *versions, files=None):
        for version in versions:
            record = {"name": tool.package, "version": version, "build": "0", "build_number": 0, "depends": ["libgcc"]}
            members = {"info/index.json": json.dumps(record), f"bin/{tool.name}": script(tool, version)} | (files or {})
            archive = self.folder / f"{tool.package}-{version}-0.tar.bz2"
            with tarfile.open(archive, "w:bz2") as tar:
                for name, text in members.items():
                    if text is not None:
                        member = tarfile.TarInfo(name)
                        member.size, member.mode = len(text), 0o755
                        tar.addfile(member, io.BytesIO(text.encode()))
            data = archive.read_bytes()
            self.records[archive.name] = record | {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
        index = {"info": {"subdir": self.folder.name}, "packages": self.records}
        (self.folder / "repodata.json").write_text(json.dumps(index))
        return archive
