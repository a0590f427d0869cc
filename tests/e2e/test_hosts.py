"""One home under several host names: hosts on a network file system, and containers."""

import json
import socket
from contextlib import closing

import pytest

from cayley import hosts
from cayleyd.jobs import JobStore


@pytest.fixture
def on(tmp_path, monkeypatch):
    """Gives the folder of a host whose home is on that kind of file system."""
    monkeypatch.setattr(hosts, "MOUNTS", tmp_path / "mounts")

    def folder(name, kind, container=False):
        hosts.MOUNTS.write_text(f"/dev/sda1 / ext4 rw 0 0\nfiler:/x {tmp_path} {kind} rw 0 0\n")
        monkeypatch.setattr(hosts, "CONTAINER_SIGNS", [tmp_path] * container)
        monkeypatch.setattr(socket, "gethostname", lambda: name)
        return hosts.folder(tmp_path / "home")

    return folder


@pytest.mark.parametrize("kind", ["nfs", "nfs4", "lustre", "gpfs", "fuse.sshfs"])
def test_hosts_that_share_a_home_keep_a_folder_each(on, tmp_path, kind):
    names = "login1", "login2", "../odd", ".."
    folders = [on(name, kind).resolve() for name in names]
    assert folders[0] == tmp_path / "home"
    assert {it.parent.name for it in folders[1:]} == {"hosts"}
    assert len(set(folders)) == 4
    assert [on(name, kind) for name in reversed(names)] == folders[::-1]


@pytest.mark.parametrize(("kind", "container"), [("ext4", False), ("nfs4", True)])
def test_a_new_name_takes_over_a_home_that_is_not_in_use(on, kind, container):
    home = on("first", kind, container)
    assert on("second", kind, container) == home
    with closing(JobStore(home / "server.db")):
        assert on("third", kind, container) != home


def test_a_daemon_keeps_its_home_when_its_host_is_renamed(on, monkeypatch):
    with closing(JobStore((home := on("at-work", "ext4")) / "jobs.db")):
        monkeypatch.setattr(socket, "gethostname", lambda: "at-home")
        assert hosts.follow_renaming(home, "at-work") == "at-home"
        assert on("at-home", "ext4") == home


def test_containers_that_overlap_lose_no_job(empty_home, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, socket\nsocket.gethostname = lambda: os.environ['NAMED']\n"
    )
    (file := tmp_path / "stacks.csv").write_text('id,permutation\n7,"1,0,2"\n')

    def run(host, *words):
        done = empty_home.run(*words, PYTHONPATH=str(tmp_path), NAMED=host)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def listed(host):
        return [job["id"] for job in json.loads(run(host, "jobs", "--json"))["jobs"]]

    batch = "batch", file, "--puzzle=pancake", "-o", tmp_path / "out.csv", "--detach"
    try:
        ids = {host: run(host, *batch) for host in ("old", "new")}
        assert {host: listed(host) for host in ids} == {host: [id] for host, id in ids.items()}
        for host in ids:
            run(host, "stop")
        assert listed("next") == list(ids.values())
        run("next", "watch", ids["new"], "-o", file := tmp_path / "paths.csv")
        assert file.read_text().splitlines()[1] == '7,"1,0,2",R2'
    finally:
        for host in "next", "old", "new":
            run(host, "stop")
