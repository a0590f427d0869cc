"""What every output keeps: others' rows, added columns, inputs, and text as text."""

import csv
import json
import os
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cayley import BadInput, Row, encoding
from cayley.errors import Disconnected
from cayley.formats import problems as problem_sets
from cayley.formats.cells import from_cell, to_cell
from cayley.formats.problems import read_problems
from cayley.formats.submissions import Entry
from cayley.formats.writing import Output
from cayley.submission import Submission

STACKS = 'id,n,permutation\na,3,"1,0,2"\nb,4,"3,2,1,0"\n'
HEADER = "id,permutation,solution\n"
A, B = 'a,"1,0,2",', 'b,"3,2,1,0",'
SOLVED = f"{HEADER}{A}R2\n{B}R4\n"
SET, OUT, COPY = Path("test.csv"), Path("out.csv"), Path("out.csv.1.bak")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SET.write_text(STACKS)


def batch(cayley, *more, puzzle="pancake", output=OUT):
    return cayley(
        "batch", SET, "-o", output, "--time=20", *["--puzzle", puzzle] * bool(puzzle), *more
    )


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def opened(client, keys="ab"):
    submission = Submission(OUT, read_problems(SET, "pancake"), keys, client, lambda _: None)
    submission.read()
    return submission


@pytest.fixture(params=["batch", "watch", "merge"])
def write(request, cayley, client, tmp_path_factory):
    """Brings the best paths for STACKS into OUT, by each command that can."""

    def command():
        if request.param == "batch":
            return batch(cayley)
        elsewhere = tmp_path_factory.mktemp("elsewhere") / "best.csv"
        if request.param == "merge":
            elsewhere.write_text(SOLVED)
            return cayley("merge", SET, elsewhere, "-o", OUT, "--puzzle=pancake")
        job = batch(cayley, "--detach", output=elsewhere).stdout.strip()
        client.result(job)
        SET.rename(hidden := elsewhere.with_name("hidden.csv"))
        try:
            return cayley("watch", job, "-o", OUT)
        finally:
            hidden.rename(SET)

    return command


def test_writers_take_turns_and_leave_nothing_behind():
    def count_up(_):
        output = Output(OUT)
        with output.locked():
            output.replace(b"%d" % (int(output.read() or 0) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, range(80)))
    assert files() == {SET.name: STACKS.encode(), OUT.name: b"80"}


def test_batches_at_once_keep_each_others_rows(home):
    SET.write_text("id,permutation\n" + "".join(f"{id},1 0 2\n" for id in range(4)))
    command = "batch", SET, "-o", OUT, "--puzzle=pancake", "--ids"
    for process in [home.start(*command, id) for id in range(4)]:
        process.communicate()
    assert OUT.read_text() == HEADER + "".join(f"{id},1 0 2,R2\n" for id in range(4))


def test_rows_written_meanwhile_are_replayed_and_merged(client):
    mine = opened(client)
    mine.offer(Entry("a", "R2.R2.R2"))
    mine.offer(Entry("b", "R4.R4.R4"))
    mine.save()
    OUT.write_text(theirs := f"id,permutation,solution,by\n{A}R2,ada\n{B}R3,bob\nc,0 1,,cy\n")
    mine.save()
    assert OUT.read_text() == theirs.replace("R3", "R4.R4.R4")
    assert COPY.read_text() == theirs


@pytest.mark.parametrize("theirs", [f"{HEADER}{A}R3\n", "no submission\n"])
def test_the_last_save_needs_neither_a_daemon_nor_a_readable_file(theirs):
    class Gone:
        def verify(self, _):
            raise Disconnected("gone")

    mine = opened(Gone(), "a")
    mine.offer(Entry("a", "R2"))
    OUT.write_text(theirs)
    mine.save_last()
    assert (OUT.read_text(), COPY.read_text()) == (f"{HEADER}{A}R2\n", theirs)


@pytest.mark.parametrize(
    "old",
    [
        f"{HEADER}{A}\n{B}\n",
        f"{HEADER}a,1 0,R2\nb,2 1 0,R3\nc,1 0,R2\n",
        f"Monday's run\n{SOLVED}",
    ],
)
def test_what_cannot_stay_is_copied_first(write, old):
    OUT.write_text(old)
    assert write().returncode == 0
    assert (OUT.read_text(), COPY.read_text(), len(files())) == (SOLVED, old, 3)


def test_added_columns_are_kept(write):
    OUT.write_text(f',id,permutation,solution,My Notes,n,n\n7,{B}R4.R2.R2,"one, two",=1+1,-3\n')
    assert write().returncode == 0
    kept = f'id,permutation,solution,,My Notes,n,n\n{A}R2,,,,\n{B}R4,7,"one, two",\'=1+1,-3\n'
    assert OUT.read_text() == kept
    write()
    assert (OUT.read_text(), len(files())) == (kept, 2)


def test_a_link_and_a_mode_are_kept(write):
    (target := Path("real.csv")).write_text(HEADER)
    target.chmod(0o600)
    OUT.symlink_to(target)
    write()
    assert (OUT.is_symlink(), target.read_text()) == (True, SOLVED)
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("from_file", [False, True])
def test_watch_keeps_a_valid_row_that_the_job_lacks(cayley, from_file):
    Path("flips.json").write_text('{"generators": {"R2": [1, 0, 2], "R3": [2, 1, 0]}}')
    SET.write_text("id,permutation\na,1 2 0\n")
    puzzle = "flips.json:qtm" if from_file else "pancake"
    job = batch(cayley, "--detach", puzzle=puzzle).stdout.strip()
    Path("flips.json").unlink()
    OUT.write_text(old := f"{HEADER}a,1 2 0,R2.R3\n")
    assert cayley("watch", job, "-o", OUT).returncode == 0
    OUT.write_text(old.replace("R2.R3", "R3.R2.R3.R2"))
    assert cayley("watch", job, "-o", OUT).stderr == ""
    assert (OUT.read_text(), COPY.exists()) == (old, False)


def test_a_job_with_a_note_of_version_1_is_fetched(cayley, client):
    listed = [("a", "1,0,2"), ("b", "3,2,1,0")]
    note = {"version": 1, "columns": HEADER.strip().split(","), "rows": listed}
    rows = [Row("pancake_3", "1 0 2"), Row("pancake_4", "3 2 1 0")]
    job = client.batch_detached(rows, note=zlib.compress(json.dumps(note).encode()))
    OUT.write_text(old := f"{HEADER}{A}\nc,1 0,R2\n")
    for _ in range(2):
        assert "2 of 2 solved, 2 optimal, 2 moves" in cayley("watch", job, "-o", OUT).stdout
        assert (OUT.read_text(), COPY.read_text(), len(files())) == (SOLVED + "c,1 0,R2\n", old, 3)


@pytest.mark.parametrize("alias", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("batch test.csv", "test.csv"),
        ("batch test.csv", "puzzle_info.json"),
        ("batch test.csv", "sample_submission.csv"),
        ("merge test.csv test.csv", "test.csv"),
        ("convert puzzle_info.json:qtm --to json", "puzzle_info.json"),
        ("plot state lrx_3 @state.svg", "state.svg"),
    ],
)
def test_no_output_replaces_an_input(cayley, command, source, alias):
    SET.write_text("id,permutation,solution\n0,1 0 2,X\n")
    Path("puzzle_info.json").write_text('{"generators": {"X": [1, 0, 2]}, "notes": "mine"}')
    Path("sample_submission.csv").write_text("id,solution\n0,X.X.X\n")
    Path("state.svg").write_text("1 0 2")
    if alias:
        alias(source, "alias.svg")
    before = files()
    run = cayley(*command.split(), "-o", "alias.svg" if alias else Path(source).absolute())
    assert (run.returncode, files()) == (2, before)
    assert f"is the input {source}" in run.stderr


@pytest.mark.parametrize(
    "text", ["=A1", "@SUM(A1)", "+1+1", "-2+3", "-f0.x+cmd|' /C a'!A0", "\t=1", "-SUM(1)", "'=a"]
)
def test_a_formula_stays_text(text):
    assert (to_cell(text), from_cell(to_cell(text))) == (f"'{text}", text)


@pytest.mark.parametrize(
    "text", ["-f0.r1.-d2", "-2,1,-3", "-1 +2 1e-3", "-R[1,2].U'", "-5", "it's"]
)
def test_paths_and_states_stay_exact(text):
    assert to_cell(text) == from_cell(text) == text


def test_any_text_is_read_back():
    draw = random.Random(1)
    for _ in range(5000):
        text, lists = "".join(draw.choices("'=+-@ a1.(", k=draw.randrange(5))), draw.random() < 0.5
        assert from_cell(cell := to_cell(text, lists), lists) == text
        assert not cell.lstrip().startswith(("=", "@"))


def test_ids_states_and_moves_stay_text(cayley):
    Path("puzzle_info.json").write_text('{"generators": {"=go": [1, 0]}}')
    SET.write_text("id,permutation\n=1+1,@b @a\n\x1b[2J,2 -1\n-7,-1 -2\n")
    for _ in range(2):
        assert (batch(cayley, puzzle=None).returncode, COPY.exists()) == (0, False)
        assert list(csv.reader(OUT.read_text().splitlines()))[1:] == [
            ["'=1+1", "'@b @a", "'=go"],
            ["\\x1b[2J", "2 -1", "'=go"],
            ["-7", "-1 -2", "'=go"],
        ]
    assert cayley("verify", SET, OUT).stdout == "3 of 3 solved, 0 wrong, 3 moves\n"


RINGS = 'n,permutation\n4,"0,1,3,2"\n5,"1,0,2,3,4"\n'


@pytest.mark.parametrize(
    ("sample", "written"),
    [
        ("n,solution\n4,LXR\n", "n,solution\n4,LLXLL\n5,X\n"),
        ("n,solution\n4,L.X\n", "n,solution\n4,L.L.X.L.L\n5,X\n"),
        ("N;Answer\n4;L X\n", "N,Answer\n4,L L X L L\n5,X\n"),
        (
            "solution,permutation\nTODO,0\n",
            'solution,permutation\nL.L.X.L.L,"0,1,3,2"\nX,"1,0,2,3,4"\n',
        ),
    ],
)
def test_a_submission_takes_the_form_of_its_sample(cayley, sample, written):
    SET.write_text(RINGS)
    OUT.write_text('permutation,solution\n"0,1,3,2",L.L.X.L.L\n')
    Path("sample_submission_head.csv").write_text(sample)
    assert batch(cayley, puzzle="lrx").returncode == 0
    assert (OUT.read_text(), COPY.exists()) == (written, False)
    if "solution" in sample:
        Path("sample_submission_head.csv").unlink()
    assert cayley("verify", SET, OUT, "--puzzle=lrx").stdout == "2 of 2 solved, 0 wrong, 6 moves\n"


def test_rows_of_one_size_are_told_apart_by_their_order(cayley):
    SET.write_text("n,permutation\n4,1 0 2 3\n4,3 0 1 2\n")
    Path("sample_submission.csv").write_text("n,solution\n")
    job = batch(cayley, "--ids=1", "--detach", puzzle="lrx").stdout.strip()
    cayley("watch", job, "-o", OUT)
    assert OUT.read_text() == "n,solution\n4,UNSOLVED\n4,L\n"
    batch(cayley, "--ids=0", puzzle="lrx")
    assert OUT.read_text() == "n,solution\n4,X\n4,L\n"


def test_dots_stay_where_moves_would_run_together(cayley):
    moves = {"a": [1, 0, 2, 3, 4, 5], "b": [0, 1, 3, 2, 4, 5], "ab": [0, 1, 2, 3, 5, 4]}
    Path("puzzle_info.json").write_text(json.dumps({"generators": moves}))
    SET.write_text("id,permutation\n0,1 0 3 2 4 5\n1,1 0 3 2 4 5\n")
    Path("sample_submission.csv").write_text("id,solution\n0,ba\n")
    Path("mine.csv").write_text("id,solution\n0,a.b\n1,b.a\n")
    assert cayley("merge", SET, "mine.csv", "-o", OUT).returncode == 0
    assert OUT.read_text() == "id,solution\n0,a.b\n1,ba\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_names_are_read_in_each_encoding(cayley, encoding):
    Path("puzzle_info.json").write_text('{"generators": {"ä": [1, 0]}}', encoding)
    SET.write_text("id,permutation\nZoë,é è\n", encoding)
    OUT.write_text("id,solution,note\nZoë,ä.ä.ä,naïve\n", encoding)
    assert batch(cayley, puzzle=None).returncode == 0
    assert OUT.read_text("utf-8") == "id,permutation,solution,note\nZoë,é è,ä,naïve\n"


@pytest.mark.parametrize(
    ("family", "states", "members"),
    [
        ("LRX:given:L,X", ["1 0 2", "0 1 2 3"], ["lrx_3:given:L,X", "lrx_4:given:L,X"]),
        ("topspin_n/4:qtm", ["0 1 2 3 4"], ["topspin_5/4:qtm"]),
        ("cube:htm", ["A " * 24, "U" * 54], ["cube_2:htm", "cube_3:htm"]),
        ("wreath_n/n", ["A " * 10], ["wreath_6"]),
        ("burnt_pancake", ["2 1", "2 -1 3", "2 1 -2 -1"], [2, 3, 2]),
        ("burnt_pancake", ["2 1 3 4", "2 1 4 3"], [4, 4]),
        ("burnt_pancake", ["1 0 3 2", "2 1 4 3"], [2, 2]),
    ],
)
def test_each_state_picks_its_member_of_a_family(family, states, members):
    SET.write_text("\n".join(["permutation", *states]))
    names = [f"{family}_{it}" if isinstance(it, int) else it for it in members]
    assert [row.puzzle for row in read_problems(SET, family).rows] == names


def test_burnt_pancakes_that_read_two_ways_need_their_size():
    SET.write_text("permutation\n2 1 4 3\n")
    with pytest.raises(BadInput, match="add a column n"):
        read_problems(SET, "burnt_pancake")
    for size in 2, 4:
        SET.write_text(f"n,permutation\n{size},2 1 4 3\n")
        assert read_problems(SET, "burnt_pancake").rows[0].puzzle == f"burnt_pancake_{size}"


def test_rows_past_the_limit_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(problem_sets, "MOST_ROWS", 2)
    SET.write_text('id,permutation\n\n0,"1\n0"\n,\n1,1 0\n')
    assert len(read_problems(SET, "lrx").rows) == 2
    SET.write_text("id,permutation\r0,\r0,\r0,")
    with pytest.raises(BadInput, match="past the limit of 2 rows"):
        read_problems(SET, "lrx")


def test_a_path_past_the_limit_is_not_sent(cayley, monkeypatch):
    monkeypatch.setattr(encoding, "MOST_MOVES", 2)
    OUT.write_text(f"{HEADER}{A}R2.R2.R2\n{B}R4\n")
    run = cayley("verify", SET, OUT, "--puzzle=pancake")
    assert (run.returncode, "3 moves in a path is past the limit" in run.stdout) == (1, True)


def test_each_size_has_its_own_graph(cayley):
    graphs = {n: {"generators": {f"s{n}": [1, 0, *range(2, n)]}} for n in (2, 3)}
    Path("graphs_info.json").write_text(json.dumps(graphs))
    SET.write_text("initial_state_id,initial_state,state_size\n0,1 0 2,3\n1,1 0,2\n")
    assert batch(cayley, puzzle=None).returncode == 0
    assert OUT.read_text() == "initial_state_id,path\n0,s3\n1,s2\n"


def test_scrambles_are_known_by_their_content(cayley):
    Path("dial.def").write_text("Set P 3 1\nSolved\nP\n1 2 3\nEnd\nMove T\nP\n2 3 1\nEnd\n")
    SET.write_text("MaxDepth 4\nScramble first\nP\n2 3 1\nEnd\n")
    job = batch(cayley, "--detach", puzzle="dial.def").stdout.strip()
    OUT.write_text("id,moves\nfirst,T.T\n")
    assert cayley("watch", job, "-o", OUT).stderr == ""
    assert OUT.read_text() == "id,moves\nfirst,T'\n"


def test_a_row_may_be_in_any_notation(cayley):
    states = "[1, 0, 2]", "array([1, 0, 2])", "c(1,0,2)", "(1, 0, 2)", "{1.0, 0.0, 2.0}", "(1,2)"
    SET.write_text("id,n,permutation\n" + "".join(f'{i},3,"{it}"\n' for i, it in enumerate(states)))
    assert "6 of 6 solved, 6 optimal, 6 moves" in batch(cayley, puzzle="lrx_3").stdout
    assert "5 of 5 solved" in batch(cayley, "--ids=0-4", puzzle="lrx_3").stdout
    assert not COPY.exists()
