"""Only its owner reaches a daemon that has no tokens, and the owner needs to do nothing for it."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

from cayley import Client, Denied, Job, Result, ServerError, endpoints, tokens
from cayley.home import Home
from daemons import endless, rings


def port_of(served):
    return served.address.rpartition(":")[2]


@contextmanager
def bystander(address):
    """Another user's server. Gives the metadata that it has heard."""
    heard = []

    class Listener(grpc.GenericRpcHandler):
        def service(self, details):
            heard.append(dict(details.invocation_metadata))

    server = grpc.server(ThreadPoolExecutor(1), [Listener()])
    server.add_insecure_port(address)
    server.start()
    try:
        yield heard
    finally:
        server.stop(0).wait()


def test_another_user_needs_the_token_that_the_owner_shows(empty_home, serve, tmp_path):
    served = serve("--listen=localhost:0", "--log-level=debug")
    with Client(served.address) as owner:
        id = endless(owner)
    for guess in None, "cayley_guess":
        with Client(served.address, token=guess, home=tmp_path) as other:
            for call in other.jobs, other.status, other.stop, lambda: other.cancel(id):
                with pytest.raises(Denied, match="cayley token show"):
                    call()
    token = empty_home.run("token", "show").stdout.strip()
    with Client(served.address, token=token, home=tmp_path) as tunnelled:
        assert tunnelled.cancel(id).state == "cancelled"
        file = empty_home.folder / "owner.json"
        assert file.stat().st_mode & 0o077 == 0
        file.unlink()
        with pytest.raises(Denied, match="revoked"):
            tunnelled.jobs()
    served.end(signal.SIGTERM)
    assert token not in "".join(served.log)


def test_the_owner_gets_in_by_any_spelling_and_tells_nobody_else(empty_home, serve):
    served = serve()
    port = port_of(served)
    with bystander(f"127.0.0.2:{port}") as heard, Client(f"127.0.0.2:{port}") as astray:
        for host in "127.0.0.1", "localhost", "LocalHost.", "127.1", "[::ffff:127.0.0.1]":
            with Client(f"{host}:{port}") as owner:
                assert owner.status().pid == served.process.pid
        with pytest.raises(ServerError):
            astray.status()
    assert ["authorization" in it for it in heard] == [False]
    spelled = endpoints.Endpoint(f"localhost:{port}")
    assert endpoints.as_owner(spelled, Home()).address == served.address

    with Client(served.address) as owner:
        owner.status()
        served.end(signal.SIGKILL)
        with bystander(served.address) as heard:
            while not heard:
                with pytest.raises(ServerError):
                    owner.status()
    assert not any("authorization" in it for it in heard)


def test_localhost_is_held_whole_or_not_at_all(empty_home):
    try:
        other = socket.create_server(("::1", 0), family=socket.AF_INET6)
    except OSError:
        pytest.skip("there is no IPv6")
    with other:
        run = empty_home.run("serve", f"--listen=localhost:{other.getsockname()[1]}")
    assert (run.returncode, "in use" in run.stderr) == (4, True)


def test_attached_clients_get_back_in_after_a_restart(empty_home, serve, tmp_path):
    served, (row,) = serve(), rings(1)
    token = tokens.owners(Home().owner_token)
    clients = Client(served.address), Client(served.address, token=token, home=tmp_path), Client()
    streams = [it.solve_stream(row.puzzle, row.state, time=600) for it in clients]
    jobs = [next(it) for it in streams]
    assert all(isinstance(it, Job) for it in jobs)
    served.end(signal.SIGKILL)
    with ThreadPoolExecutor() as pool:
        endings = [pool.submit(list, it) for it in streams]
        serve(f"--listen={served.address}")
        for job in jobs:
            empty_home.client.cancel(job.id)
        assert all(isinstance(it.result()[-1], Result) for it in endings)


def test_an_insecure_daemon_lets_anyone_in(serve, tmp_path):
    with Client(serve("--allow-insecure").address, home=tmp_path) as other:
        assert other.jobs() == []


def test_commands_in_a_servers_home_ask_that_server(empty_home, serve):
    secret = tokens.create(empty_home.folder / "tokens.json", "bob")
    served = serve()
    with Client(served.address, token=secret) as bob:
        id = endless(bob)
    with (
        Client(served.address, token=tokens.owners(Home().owner_token)) as former,
        pytest.raises(Denied),
    ):
        former.jobs()
    assert json.loads(empty_home.run("status", "--json").stdout)["pid"] == served.process.pid
    assert id in empty_home.run("jobs").stdout
    assert (empty_home.folder / "server.sock").stat().st_mode & 0o077 == 0
    assert empty_home.run("stop").stdout == "stopped\n"
    assert not (empty_home.folder / "jobs.db").exists()
    assert empty_home.client.jobs() == []  # now a private daemon's
    assert served.end(0) == 0
