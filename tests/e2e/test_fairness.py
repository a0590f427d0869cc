"""Shares of the cores, of memory and of the queue, and readers who are slow."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from cayley import BadInput, Busy, Client, Row, RowResult, calls, tokens
from cayley.decoding import EventReader
from cayleyd.engine import Engine
from cayleyd.errors import OutOfMemory
from cayleyd.jobs import Quota, Shares
from cayleyd.jobs.shares import Turn
from cayleyd.memory import Memory
from cayleyd.native.budget import Budget
from cayleyd.native.meter import Meter, Metered
from cayleyd.tables.cache import Key, Tables
from cayleyd.tables.disk import Disk
from daemons import endless, eventually


def test_a_user_queues_only_behind_their_own_jobs(empty_home, serve):
    secrets = [tokens.create(empty_home.folder / "tokens.json", name) for name in ("ada", "bob")]
    served = serve("--user-running=1", "--user-queued=2", "--user-seconds=600")
    ada, bob = (Client(served.address, token=it) for it in secrets)
    first, second, third = (endless(ada) for _ in range(3))
    assert [job.state for job in ada.jobs()] == ["running", "queued", "queued"]
    with pytest.raises(Busy, match="limit of 3 unfinished jobs: try again in") as refused:
        endless(ada)
    assert refused.value.retry_seconds == 60
    assert bob.solve("lrx_4", "1 0 2 3").moves == ["X"]
    with pytest.raises(BadInput, match="limit of 600"):
        bob.solve("lrx_4", "1 0 2 3", time=601)
    assert bob.job(bob.growth_detached("lrx_4")).seconds == 600

    assert ada.cancel(second).state == "cancelled"
    assert ada.result(second).outcome == "gave_up"
    assert ada.job(third).state == "queued"
    ada.cancel(first)
    eventually(lambda: ada.job(third).solved)


def test_a_reader_who_never_reads_holds_up_no_job_and_loses_no_result(client):
    draw, puzzle = random.Random(1), "lrx_300"
    rows = [Row(puzzle, draw.sample(range(300), 300)) for _ in range(12)]
    (request,) = calls.batch(rows, method="constructive").requests
    request.ticket.id = "unread"
    small_window = ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)
    with grpc.insecure_channel(client.address, small_window) as channel:
        unread = channel.unary_stream("/cayley.v1.Cayley/Batch")(request.SerializeToString())
        eventually(lambda: [it.state for it in client.jobs() if it.id == "unread"] == ["done"])
        events = [event for data in unread for event in EventReader()(data)]
    lengths = {it.index: it.result.length for it in events if isinstance(it, RowResult)}
    assert (len(lengths), sum(lengths.values())) == (12, client.job("unread").length)


def test_a_meter_holds_all_of_a_users_threads_to_their_share():
    meter, began = Meter(), time.monotonic()
    meter.cores = 0.1

    def spin(_):
        budget, cpu = Metered(0.8, 1, Memory(1), meter).share(9), time.thread_time()
        while not budget.expired:
            pass
        return time.thread_time() - cpu

    with ThreadPoolExecutor(3) as pool:
        used = sum(pool.map(spin, range(3)))
    assert used < 0.1 * (time.monotonic() - began) + 0.1


def test_shares_follow_the_users_and_not_their_jobs():
    shares = Shares(Engine(None, 1200, 8), Quota(9, 0, 1), shared=lambda: True)
    ada, bob = [Turn("ada") for _ in range(4)], Turn("bob")
    for turn in ada:
        shares.join(turn)
    memory, meter = shares.budget(ada[0], 1).memory, shares._accounts["ada"].meter
    held = memory.lease(900)
    with pytest.raises(OutOfMemory):
        shares.budget(ada[1], 1).memory.lease(1)
    assert meter.cores == 0

    shares.join(bob)
    other = shares._accounts["bob"].meter
    assert (meter.cores, meter.team, other.cores, other.team) == (4, 1, 4, 4)
    shares.measure()  # nobody has used anything, as when a call only waits for its reader
    assert meter.cores == 8
    with shares.budget(bob, 1).memory.lease(300):
        held.resize(100)
    shares.leave(bob)
    assert (meter.cores, memory.free) == (0, 800)


def test_two_requests_for_one_table_build_it_once():
    tables, builds, together = Tables(Memory(1), Disk(None)), [], threading.Barrier(4)

    def build(_):
        builds.append(object())
        time.sleep(0.05)
        return builds[-1]

    def ask(_):
        together.wait()
        return tables.get(Key(object, "one"), build, Budget(60, 1, tables.memory))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == 4 * builds
