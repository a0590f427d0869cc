"""A client behind a proxy, and in a process that forks."""

import os
import select
import socket
import socketserver
import subprocess
import sys
import threading

import pytest
import trustme

from cayley import Client, tokens


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy that joins every CONNECT to the test's own daemon."""

    def handle(self):
        self.server.asked.append(self.rfile.readline().split()[1].decode())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.server.onward)) as daemon:
            peers = {daemon: self.request, self.request: daemon}
            while data := (ready := select.select(peers, [], [])[0][0]).recv(1 << 16):
                peers[ready].sendall(data)


def test_only_tls_beyond_loopback_goes_through_a_proxy(empty_home, serve, tmp_path, monkeypatch):
    authority, ca, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "pair.pem"
    authority.cert_pem.write_to_path(ca)
    pair = authority.issue_cert("team.test", "localhost")
    pair.private_key_and_cert_chain_pem.write_to_path(pem)
    port = int(serve(f"--tls-cert={pem}", f"--tls-key={pem}").address.rpartition(":")[2])
    plain = serve(f"--database={tmp_path / 'plain.db'}").address
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        proxy.asked, proxy.onward, proxy.daemon_threads = [], port, True
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        for name in "grpc_proxy", "no_proxy", "no_grpc_proxy":
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        token = tokens.owners(empty_home.folder / "owner.json")
        for client in (
            Client(f"team.test:{port}", ca=ca, token=token),
            Client(f"localhost:{port}", ca=ca),
            Client(plain),
        ):
            with client:
                assert client.jobs() == []
        proxy.shutdown()
    assert proxy.asked == [f"team.test:{port}"]


FORKING = """
import asyncio, multiprocessing, sys
from cayley import AsyncClient, Client, ServerError

def inherited(_):
    return passed(client)

def passed(client):
    return client.solve("lrx_4", "1 0 2 3").moves

def stream(_):
    return list(events)

def awaited(_):
    return asyncio.run(AsyncClient().jobs())

client, waiting, loop = Client(), AsyncClient(), asyncio.new_event_loop()
loop.run_until_complete(waiting.status())
events = client.solve_stream("lrx_40", range(39, -1, -1), time=600)
job = next(events)
with multiprocessing.get_context("fork").Pool(2) as pool:
    for task in inherited, passed, stream, awaited:
        try:
            print(pool.apply_async(task, [client]).get(60))
        except ServerError as refusal:
            print(refusal)
print(client.job(job.id).state)
events.close()
"""


@pytest.mark.parametrize(("support", "answer"), [("", "['X']"), ("0", "FORK_SUPPORT is off")])
def test_a_forked_child_is_served_or_told_why_not(home, support, answer):
    variables = {**os.environ, "CAYLEY_HOME": str(home.folder), "CAYLEY_SERVER": ""}
    variables |= {"GRPC_ENABLE_FORK_SUPPORT": support} if support else {}
    printed = subprocess.check_output([sys.executable, "-c", FORKING], env=variables, text=True)
    expected = answer, answer, "only by the parent", '"spawn"', "running"
    assert all(it in line for it, line in zip(expected, printed.splitlines(), strict=True)), printed
