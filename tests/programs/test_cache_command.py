import os
import time

from preflight.cli.main import main
from preflight.system import cache


def age(days):
    for path in cache.root().rglob("*"):
        os.utime(path, (time.time() - days * 86400,) * 2, follow_symlinks=False)


def rows(capsys):
    return {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines()[1:]}


def test_an_empty_cache_is_not_made_by_asking(capsys):
    assert main(["cache", "--prune"]) == 0
    assert rows(capsys)["total"] == ["0", "bytes", "0", "entries"]
    assert not cache.root().exists()


def test_sizes_by_kind(capsys):
    cache.folder("programs", "a", lambda folder: (folder / "file").write_bytes(bytes(2_500_000)))
    for name in "ab":
        cache.write_blob("renders", name, bytes(3000))
    main(["cache"])
    shown = rows(capsys)
    assert (shown["programs"], shown["renders"]) == (["2.5", "MB", "1", "entry"], ["6.1", "kB", "2", "entries"])


def test_prune_drops_only_what_was_not_used_for_thirty_days(tmp_path):
    (tmp_path / "outside").write_text("stays")
    for name in ("used", "unused"):
        cache.write_blob("renders", name, b"text")
        cache.folder("programs", name, lambda folder: (folder / "link").symlink_to(tmp_path))

    def kept(name):
        return [bool(cache.read_blob("renders", name)), bool(cache.find("programs", name))]

    age(29)
    main(["cache", "--prune"])
    assert kept("unused") == [True, True]
    age(31)
    main(["cache"])
    assert kept("used") == [True, True]
    main(["cache", "--prune"])
    assert (kept("used"), kept("unused")) == ([True, True], [False, False])
    assert (tmp_path / "outside").read_text() == "stays"
