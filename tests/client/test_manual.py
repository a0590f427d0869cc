"""Help has examples, and the shell completes words."""

import re
import subprocess
import sys

import click
import pytest

from cayley.cli.root import cayley as root


def commands(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("path", [(), *commands(root)], ids=" ".join)
def test_help_has_an_example(cayley, path):
    page = " ".join(cayley(*path, "--help").stdout.split())
    assert re.search(f"Example: .*cayley {' '.join(path)}", page)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("con", "convert"),
        ("solve tops", "topspin_20/4"),
        ("solve cube_3:h", "cube_3:htm"),
        ("solve lrx_5 0 --method bid", "bidirectional"),
        ("plot sphere lrx_5 --scr", "--scramble"),
        ("convert lrx_5 --to kp", "kpuzzle"),
    ],
)
def test_completion(cayley, monkeypatch, capsys, words, offered):
    monkeypatch.setenv("_CAYLEY_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"cayley {words}")
    monkeypatch.setenv("COMP_CWORD", str(len(words.split())))
    with pytest.raises(SystemExit):
        cayley()
    assert capsys.readouterr().out == f"plain,{offered}\n"


def test_completion_has_a_script_for_the_shell(cayley):
    assert "_CAYLEY_COMPLETE=zsh_complete" in cayley("completion", "zsh").stdout


def test_the_command_starts_without_the_heavy_libraries():
    loaded = "list(cayley.cli.root.cayley.commands.values())"
    heavy = "{'numpy', 'matplotlib', 'lark'} & sys.modules.keys()"
    script = f"import sys, cayley.cli.root; {loaded}; print(*{heavy})"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"\n"
