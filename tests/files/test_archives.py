import tarfile

import pytest

from preflight.files.archives import unpack
from preflight.model import limits
from preflight.model.errors import Refused
from tests.servers.content import tarball

CHART = {"x/Chart.yaml": "name: x\n"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"not gzip", "Not a gzipped file"),
        (b"", "empty file"),
        (tarball(CHART | {"x/values.yaml": str(list(range(5000)))})[:-2000], "ended before"),
        (tarball(CHART | {"x/../../escaped": ""}), "outside the chart"),
        (tarball(CHART | {"x//etc/escaped": ""}), "outside the chart"),
        (tarball({"Chart.yaml": ""}), "outside the chart"),
        (tarball({"x/values.yaml": ""}), "Chart.yaml file is missing"),
        (tarball(CHART | {"x/large": " " * 200_000}), "unpacks to more"),
        (tarball(CHART | {"x/" + "n" * 200_000: ""}), "unpacks to more"),
        (tarball(CHART | {f"x/{number}": "" for number in range(11)}), "limit of 10 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100_000)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 10)
    (tmp_path / "x.tgz").write_bytes(data)
    with pytest.raises(Refused, match=message):
        unpack(tmp_path / "x.tgz", "x.tgz")


def test_a_link_becomes_an_empty_file(tmp_path):
    (tmp_path / "x").mkdir()
    (tmp_path / "x/Chart.yaml").write_text("name: x\n")
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "x/values.yaml").symlink_to(tmp_path / "secret")
    with tarfile.open(tmp_path / "x.tgz", "w:gz") as tar:
        tar.add(tmp_path / "x", "x")
    assert (unpack(tmp_path / "x.tgz", "x.tgz") / "values.yaml").read_text() == ""
