"""The manual's examples run, its links lead somewhere, and its lists match the code."""

import importlib
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import pytest

from cayley.cli.root import cayley as root
from cayleyd import settings
from cayleyd.engine import methods as registry
from cayleyd.families import recognise as families
from helpers import scrambled, solve

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ANY_PORT = "127.0.0.1", 0
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def manual(name):
    return (ROOT / "docs" / name).read_text()


def blocks(page, *languages):
    return [it for it in FENCED.findall(page.read_text()) if it[0] in languages]


def words_of(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


def output_of(line, cayley):
    """Runs `cayley` in this process, which spares its start-up, and anything else in a shell."""
    program, *words = words_of(line)
    if program != "cayley":
        return subprocess.check_output(["bash", "-c", line], text=True)
    words, file = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, os.devnull)
    run = cayley(*words)
    assert run.returncode == (3 if run.stdout.startswith("unreachable") else 0), (line, run.stderr)
    Path(file).write_text(run.stdout)
    return run.stdout


def verdict(output):
    """The last line, less the method and the seconds, which vary with the warm tables."""
    return re.sub(r",( by \w+)? in [\d.]+ s$", "", output.strip().rpartition("\n")[2])


@every_page
def test_examples_run(page, cayley, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not blocks(page, ""), "a block that names no language would go untested"
    for language, block in blocks(page, "sh", "console", "python"):
        if language == "python":
            exec(block, {})
        elif language == "sh":
            for line in block.splitlines():
                assert "unreachable:" not in output_of(line, cayley)
        else:
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
                assert verdict(output_of(line, cayley)) == verdict(shown), line


@every_page
def test_recipes_use_real_commands_and_flags(page):
    for _, block in blocks(page, "bash"):
        for line in re.findall(r"(?:^|\$\()cayley ([^&)\n]*)", block, re.M):
            command, words = root, shlex.split(line)
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert {word for word in words if word.startswith("-")} <= flags, line


def test_the_server_is_set_up_used_and_moved_as_written(tmp_path):
    setting_up, using, copying, _ = (it for _, it in blocks(ROOT / "docs/team.md", "bash"))
    backup, restore = copying.splitlines()
    script = f"""
        cayley() {{ {shlex.quote(sys.executable)} -m cayley "$@"; }}
        listening() {{ until [ -S "$CAYLEY_HOME/server.sock" ]; do sleep 0.05; done; }}
        trap 'CAYLEY_SERVER= cayley stop' EXIT\n{setting_up}
        listening; secret=$(cayley token create cy)
        printf 'id,permutation\\n0,"1,0,2"\\n' > test.csv
        ({using.replace("cayley_...", "$secret")})
        cayley verify test.csv submission.csv --puzzle pancake
        {backup}; cayley stop; export CAYLEY_HOME=$PWD/moved
        {restore}; cp *.pem moved; cayley serve & listening; cayley jobs
    """
    with socket.create_server(ANY_PORT) as one, socket.create_server(ANY_PORT) as other:
        for port, free in ("7311", one), ("7312", other):
            script = script.replace(f":{port}", f":{free.getsockname()[1]}")
    with tempfile.TemporaryDirectory(prefix="cayley-") as home:
        command = ["bash", "-ec", script.replace("/var/lib/cayley", home)]
        variables = {**os.environ, "CAYLEY_SERVER": ""}
        output = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
    assert "1 of 1 solved, 0 wrong" in output
    assert re.search(r"cy +batch +pancake_3 +done", output.partition("jobs added")[2])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


@every_page
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")([^):"]+)[)"]', FENCED.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.M)
    assert sorted(listed) == [page.name for page in PAGES[1:]]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("cli.md", root.commands),
        ("methods.md", registry.METHODS),
        ("puzzles.md", [str(it).partition("[")[0] for it in families.FORMS]),
        ("server.md", settings.NAMES),
    ],
)
def test_nothing_is_left_out(page, names):
    assert set(names) <= set(re.findall(r"`([\w/]+)", manual(page)))


def test_every_option_of_a_method_is_described():
    described = set(re.findall(r"`(?:-O )?(\w+)", "".join(page.read_text() for page in PAGES)))
    for method in registry.METHODS.values():
        assert {option.name for option in registry.describe(method).options} <= described


def test_stored_formats_have_the_versions_of_the_code():
    rows = re.findall(r"\| (\d+) \| `\w+/(\S+)\.py` \|", manual("architecture.md"))
    assert rows
    for version, path in rows:
        module = importlib.import_module(path.replace("/", "."))
        stated = getattr(module, "VERSION", 0) or getattr(module, "NOTE_VERSION", 0)
        assert int(version) == (stated or int(module.FORMAT.split()[-1]))


def test_the_example_method_solves_the_example_family(monkeypatch):
    names = {}
    for _, block in blocks(ROOT / "docs" / "architecture.md", "python"):
        exec(block, names)
    monkeypatch.setattr(families, "FORMS", names["HOOKS"].forms)
    monkeypatch.setitem(families.OWNERS, "hooks", names["HOOKS"])
    monkeypatch.setitem(registry.METHODS, "walk", names["METHOD"])
    result = solve(scrambled(families.named("hooks_4"), seed=1, length=1), "walk", length=5)
    assert (result.outcome, result.method) == ("optimal", "walk")


def test_the_demo_solves_its_state(empty_home):
    variables = {**os.environ, "CAYLEY_HOME": str(empty_home.folder), "CAYLEY_SERVER": ""}
    command = ["make", "-sC", ROOT, "demo", f"PYTHON={sys.executable}", "DEMO_SECONDS=0.5"]
    assert "\nsolved: " in subprocess.check_output(command, env=variables, text=True)
