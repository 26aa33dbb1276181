import subprocess

import pytest

from preflight.cli.main import main

TYPE = """
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
$(complete -p preflight | grep -o '_shtab[a-z_]*')
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ch", "check"),
        ("check --sin", "--since"),
        ("check --format sa", "sarif"),
        ("check val", "values.yaml"),
        ("check --baseline val", "values.yaml"),
        ("explain unused-i", "unused-ignore"),
    ],
)
def test_bash_completes(line, offered, tmp_path, capsys):
    (tmp_path / "values.yaml").touch()
    assert main(["completion", "bash"]) == 0
    command = ["bash", "-c", capsys.readouterr().out + TYPE, "bash", "preflight", *line.split()]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split() == [offered]


@pytest.mark.parametrize("shell", ["zsh", "tcsh"])
def test_other_shells_get_the_flags(shell, capsys):
    assert main(["completion", shell]) == 0
    assert "write-baseline" in capsys.readouterr().out
