"""What an admin uses: `top`, `backup` and `restore`."""

import json
import os
import pty
import signal
import stat
from zipfile import ZipFile

import pytest

from cayley import Client, Definition, Row, RowResult
from conftest import Served, new_home
from daemons import endless, eventually, rings


def token(home, *words):
    return home.run("token", "create", *words).stdout.split()[0]


def test_top_shows_a_name_as_text(cayley, client):
    puzzle = Definition({"a": [1, 2, 0]}, name="[red]x\x1b[2J")
    client.solve(puzzle, [1, 2, 0])
    job = endless(client)
    try:
        eventually(lambda: client.job(job).state == "running")
        frame = cayley("top").stdout
    finally:
        client.cancel(job)
    for part in "cores", "memory", "cards", "owner", job, "lrx_40", "TABLE", "[red]x":
        assert part in frame
    assert "\x1b" not in frame


def test_top_redraws_a_terminal_until_it_is_interrupted(home):
    ours, theirs = pty.openpty()
    process, shown = home.start("top", "--every", 0.1, output=theirs, TERM="xterm"), b""
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        while shown.count(b"memory") < 3:
            shown += terminal.read(1 << 16)
        process.terminate()  # a shell's background job would ignore SIGINT
        while b"\x1b[?1049l" not in shown:  # which leaves the alternate screen
            shown += terminal.read(1 << 16)
        assert process.wait() == 130


def test_only_an_admin_sees_who_else_works(empty_home, serve):
    tokens = {
        it: token(empty_home, it, *["--admin"] * (it == "ada")) for it in ("ada", "bob", "cy")
    }
    address = serve().address
    with (
        Client(address, token=tokens["ada"]) as ada,
        Client(address, token=tokens["bob"]) as bob,
        Client(address, token=tokens["cy"]) as cy,
    ):
        endless(bob)
        assert [(it.user, it.running) for it in ada.status().users] == [("bob", 1)]
        assert [(it.user, it.running) for it in cy.status().users] == [("", 1)]


def test_a_backup_in_the_middle_of_a_batch_finishes_elsewhere(empty_home, tmp_path):
    source, file, rows = empty_home.client, tmp_path / "monday.backup", rings(6)
    ended = source.solve_detached("lrx_4", "1 0 2 3")
    assert source.result(ended).length == 1
    batch = source.batch_detached(rows, time=3)
    first = next(it for it in source.watch(batch) if isinstance(it, RowResult))
    os.kill(pid := source.status().pid, signal.SIGSTOP)  # so that the batch cannot end meanwhile
    try:
        assert "holds 2 jobs" in empty_home.run("backup", "-o", file).stdout
    finally:
        os.kill(pid, signal.SIGCONT)
    source.cancel(batch)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with new_home() as other:
        own = other.client.solve_detached("lrx_5", "1 0 2 3 4")
        other.client.result(own)
        assert "2 jobs added" in other.run("restore", file).stdout
        assert {it.id for it in other.client.jobs()} == {ended, batch, own}
        assert other.client.result(ended).moves == ["X"]
        results = other.client.result(batch)
        assert other.client.job(batch).state == "done"
        assert results[first.index].length <= first.result.length
        solved = [
            Row(row.puzzle, row.state, moves=it.moves)
            for row, it in zip(rows, results, strict=True)
        ]
        assert other.client.verify(solved) == [None] * len(rows)
        assert "0 jobs added, and 2 there already" in other.run("restore", file).stdout


def test_a_server_is_copied_while_it_works(empty_home, serve, tmp_path):
    secret, file = token(empty_home, "ada"), tmp_path / "file"
    (empty_home.folder / "cayley.toml").write_text("keep_days = 3\n")
    with Client(serve().address, token=secret) as ada:
        job = endless(ada)
        assert empty_home.run("backup", "-o", file).returncode == 0
        refused = empty_home.run("restore", file)
        assert (refused.returncode, "stop it first" in refused.stderr) == (4, True)
    with new_home() as other:
        (other.folder / "cayley.toml").write_text("keep_days = 9\n")
        assert "is kept" in other.run("restore", file).stdout
        assert (other.folder / "cayley.toml").read_text() == "keep_days = 9\n"
        assert (other.folder / "cayley.toml.1.restored").read_text() == "keep_days = 3\n"
        served = Served(other.start("serve", "--listen=127.0.0.1:0"))
        with Client(served.address, token=secret) as ada:
            assert ada.cancel(job).user == "ada"


def test_a_backup_replaces_no_other_file(home, tmp_path):
    (file := tmp_path / "submission.csv").write_text("id,moves\n")
    assert "is no backup" in home.run("backup", "-o", file).stderr
    assert file.read_text() == "id,moves\n"


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({}, "is no backup"),
        ({"backup.json": "["}, "is no backup"),
        ({"backup.json": json.dumps({"version": 2})}, "has version 2"),
        (
            {"backup.json": json.dumps({"version": 1}), "jobs.db": "x" * 999, "tokens.json": ""},
            "jobs.db",
        ),
    ],
)
def test_a_bad_backup_changes_nothing(empty_home, tmp_path, members, cause):
    with ZipFile(file := tmp_path / "file", "w") as backup:
        for name, content in members.items():
            backup.writestr(name, content)
    run = empty_home.run("restore", file)
    assert run.returncode in (2, 4)
    assert cause in run.stderr
    assert not (empty_home.folder / "tokens.json").exists()
