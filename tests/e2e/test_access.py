"""TLS, tokens, and who may do what. Nothing here listens or connects beyond loopback."""

import json
import signal

import grpc
import pytest
import trustme

from cayley import BadInput, Client, Denied, Disconnected, calls, endpoints, tokens
from cayley.v1 import service_pb2
from cayleyd import errors
from cayleyd.rpc import listening
from cayleyd.settings import ServerSettings
from daemons import endless


@pytest.fixture
def tls(tmp_path):
    authority = trustme.CA()
    pair = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    pair.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    pair.private_key_pem.write_to_path(tmp_path / "key.pem")
    return {"tls_cert": str(tmp_path / "cert.pem"), "tls_key": str(tmp_path / "key.pem")}


def test_a_team_over_tls(empty_home, serve, tls, tmp_path):
    ca, file = tmp_path / "ca.pem", empty_home.folder / "tokens.json"
    secrets = {"ada": empty_home.run("token", "create", "ada", "--admin").stdout.strip()}
    served = serve(
        *(f"--{key.replace('_', '-')}={it}" for key, it in tls.items()), "--log-level=debug"
    )
    secrets |= {name: tokens.create(file, name) for name in ("bob", "eve")}
    ada, bob, eve = (Client(served.address, token=it, ca=ca) for it in secrets.values())

    id = endless(bob)
    assert [job.user for job in bob.jobs()] == [job.user for job in ada.jobs()] == ["bob"]
    assert eve.jobs() == []
    for peek in eve.job, eve.cancel, eve.result:
        with pytest.raises(BadInput, match="eve has no job"):
            peek(id)
    stolen = calls.solve("lrx_4", "1 0 2 3")
    stolen.ticket.id = id
    with pytest.raises(BadInput, match="another request"):
        list(eve._send(stolen))
    with pytest.raises(Denied, match="only an admin"):
        bob.stop()

    run = empty_home.run(
        "jobs", "--json", "--server", served.address, "--ca", ca, CAYLEY_TOKEN=secrets["bob"]
    )
    assert json.loads(run.stdout)["jobs"][0]["state"] == "running"
    with Client(served.address, token=secrets["bob"]) as plain, pytest.raises(Disconnected):
        plain.status()

    watching = bob.watch(id)
    next(watching)
    assert empty_home.run("token", "revoke", "bob").returncode == 0
    with pytest.raises(Denied, match="revoked"):
        list(watching)
    assert ada.cancel(id).state == "cancelled"
    assert ada.stop()
    assert served.end(0) == 0
    written = b"".join(it.read_bytes() for it in empty_home.folder.iterdir() if it.is_file())
    assert not any(it.encode() in written or it in "".join(served.log) for it in secrets.values())
    assert file.stat().st_mode & 0o077 == 0


def test_every_call_needs_a_token_once_there_has_been_one(empty_home, serve):
    served, file = serve(), empty_home.folder / "tokens.json"

    def statuses(*metadata):
        found = set()
        with grpc.insecure_channel(served.address) as channel:
            for name in service_pb2.DESCRIPTOR.services_by_name["Cayley"].methods_by_name:
                with pytest.raises(grpc.RpcError) as refused:
                    list(channel.unary_stream(f"/cayley.v1.Cayley/{name}")(b"", metadata=metadata))
                found.add(refused.value.code().name)
        return found

    with Client(served.address) as client:
        assert client.jobs() == []
    token = tokens.create(file, "ada")
    for wrong in "", "Bearer", f"Basic {token}", f"Bearer {tokens.digest(token)}":
        assert statuses(("authorization", wrong)) == {"UNAUTHENTICATED"}
    assert empty_home.client.jobs() == []  # a socket in the home is guarded by its permissions
    file.write_text("{")
    assert statuses(("authorization", f"Bearer {token}")) == {"FAILED_PRECONDITION"}
    file.unlink()
    assert statuses() == {"UNAUTHENTICATED"}
    served.end(signal.SIGKILL)


@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0", "localhost.example:1"])
def test_beyond_loopback_needs_tls_and_tokens(address, tls):
    for settings, has_tokens in (
        (ServerSettings(), False),
        (ServerSettings(), True),
        (ServerSettings(**tls), False),
    ):
        with pytest.raises(errors.BadInput, match="--allow-insecure"):
            listening.credentials(settings, address, has_tokens)
    with pytest.raises(errors.BadInput, match="metrics"):
        listening.credentials(ServerSettings(metrics=address), "localhost:0", True)
    assert listening.credentials(ServerSettings(**tls), address, True)
    assert listening.credentials(ServerSettings(allow_insecure=True), address, False) is None
    assert endpoints.named(address, None, None, plaintext=False).roots == b""


def test_a_connection_that_fails_says_what_to_change(serve, tls, tmp_path):
    authority, ca, pem = trustme.CA(), tmp_path / "other-ca.pem", tmp_path / "other.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("other.test").private_key_and_cert_chain_pem.write_to_path(pem)
    secure = serve(f"--tls-cert={pem}", f"--tls-key={pem}").address
    plain = serve(f"--database={tmp_path / 'plain.db'}").address
    for address, trusted, remedy in (
        (secure, None, "If it has TLS, give its certificate"),
        (secure, tmp_path / "ca.pem", "Give its certificate"),
        (secure, ca, "Use the name"),
        (plain, ca, "give --plaintext"),
    ):
        with Client(address, ca=trusted) as client, pytest.raises(Disconnected, match=remedy):
            client.status()
    with pytest.raises(BadInput, match="not a URL"):
        Client(f"https://{plain}")


def test_a_wrong_key_is_named(tls):
    for key, cause in (
        ("", "both"),
        (tls["tls_cert"], "not a PEM"),
        (tls["tls_key"] + "s", "cannot read"),
    ):
        with pytest.raises(errors.BadInput, match=cause):
            listening.credentials(ServerSettings(**tls | {"tls_key": key}), "localhost:0", True)


def test_token_commands_refuse_what_would_surprise(cayley, tmp_path, monkeypatch):
    monkeypatch.setenv("CAYLEY_HOME", str(tmp_path))
    assert cayley("token", "create", "ada").returncode == 0
    for words in ("create", "ada"), ("create", "owner"), ("create", "a\x1bb"), ("revoke", "bob"):
        assert cayley("token", *words).returncode == 2
    assert cayley("token", "list").stdout.splitlines()[1].split()[:2] == ["ada", "user"]
