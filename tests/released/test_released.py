"""What release 0.1.0 stored still opens, whole, and its proto files still hold.

That release wrote `home.tar.xz`. Each of its databases has the same jobs: the owner's in `jobs.db`,
and bob's in `server.db`. Never write it again: give a later release a file of its own.
"""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

import numpy as np
import pytest

from cayley import Client, Denied
from cayleyd.compute import Devices
from cayleyd.engine import Engine
from cayleyd.families.recognise import named
from cayleyd.tables.disk import Disk
from cayleyd.tables.patterns.table import distances
from cayleyd.tables.patterns.tokens import Tokens
from daemons import eventually

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BOBS_TOKEN = "cayley_tzNFV-4jgliRq9rnWISN5_8wiuXzH3DhGs4yuuP-iGo"
STACKS = """\
id,permutation,solution
7,"3,1,4,0,2",R2.R3.R5.R3.R2
9,"6,2,0,5,3,1,4",R3.R5.R3.R7.R5.R4.R2
"""


@pytest.fixture
def released(empty_home):
    with tarfile.open(HERE / "home.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (path := empty_home.folder / member.name).parent.mkdir(exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return empty_home


def assert_whole(home, client, user, *flags):
    assert (client.status().threads, client.status().memory_limit) == (1, 512 << 20)
    solve, shorten, growth, wheels, stacks, rings = jobs = client.jobs()
    assert {job.user for job in jobs} == {user}
    assert [job.state for job in jobs[:5]] == ["done"] * 5
    assert client.result(solve.id).length == 3
    assert client.result(shorten.id).moves == ["X"]
    assert list(client.result(growth.id).layers) == [1, 3, 5, 6, 5, 3, 1]
    assert client.result(wheels.id).moves[:3] == ["left", "left", "right'"]

    run = home.run("watch", stacks.id, "-o", file := home.folder / "stacks.csv", *flags)
    assert run.returncode == 0, run.stderr
    assert file.read_text() == STACKS

    assert (rings.solved, round(rings.seconds)) == (2, 86_400)
    eventually(lambda: (job := client.job(rings.id)).state == "running" and job.spent > rings.spent)
    assert 0 < client.cancel(rings.id).length <= rings.length
    run = home.run("watch", rings.id, "-o", file := home.folder / "rings.csv", *flags)
    rows = file.read_text().splitlines()[1:]
    assert [row[:2] for row in rows if row.count(".") > 100] == ["3,", "4,"], run.stderr


def test_a_private_daemon_has_its_jobs_and_settings(released):
    assert_whole(released, released.client, "owner")


def test_a_server_has_its_jobs_settings_and_tokens(released, serve):
    address = serve(f"--config={released.folder / 'cayley.toml'}").address
    with Client(address, token=BOBS_TOKEN) as bob:
        assert_whole(released, bob, "bob", "--server", address, "--token", BOBS_TOKEN)
        with pytest.raises(Denied, match="only an admin"):
            bob.stop()
    listed = released.run("token", "list").stdout.splitlines()[1:]
    assert [line.split()[:2] for line in listed] == [["ada", "admin"], ["bob", "user"]]


def test_a_cached_table_is_read_and_not_built_again(released):
    table = Tokens(named("pancake_20"), np.arange(20, dtype=np.uint16)), np.arange(4)
    budget = Engine().budget(60)
    read = distances(*table, Disk(released.folder / "tables"), None, budget)
    assert np.array_equal(read, distances(*table, Disk(None), Devices().choose("cpu"), budget))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("uint32 wildcards = 5;", "uint32 wildcards = 5; bool spare = 99;", None),
        ("uint32 wildcards = 5;", "uint32 wildcards = 99;", "was deleted"),
        ("uint32 wildcards = 5;", "string wildcards = 5;", "changed type"),
    ],
)
@pytest.mark.skipif(not Path(sysconfig.get_path("scripts"), "buf").exists(), reason="needs buf-bin")
def test_a_breaking_change_to_the_protos_fails_the_check(tmp_path, old, new, complaint):
    protos = shutil.copytree(ROOT / "proto", tmp_path / "proto")
    file = protos / "cayley" / "v1" / "puzzle.proto"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    variables = f"PYTHON={sys.executable}", f"PROTO_ROOT={protos}"
    run = subprocess.run(
        ["make", "-sC", ROOT, "check-protos", *variables], capture_output=True, text=True
    )
    assert (run.returncode == 0) == (complaint is None), run.stderr
    assert (complaint or "") in run.stdout
