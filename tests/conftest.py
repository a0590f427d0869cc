"""Real daemons for the tests, each with a home of its own."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from cayley import Client
from cayley.notation.families import asking

pytest_plugins = ["devices"]


class Home:
    """Runs the command `cayley` with this folder as CAYLEY_HOME."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.client = Client(home=folder)
        self._processes = []

    def start(self, *arguments, output=subprocess.PIPE, **variables):
        process = subprocess.Popen(
            [sys.executable, "-m", "cayley", *map(str, arguments)],
            env={**os.environ, "CAYLEY_HOME": str(self.folder), "CAYLEY_SERVER": "", **variables},
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._processes.append(process)
        return process

    def run(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        output, errors = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def close(self):
        for process in self._processes:
            process.kill()
            with process:
                process.wait()
        self.client.stop()
        self.client.close()


class Served:
    """A daemon in the foreground, once it listens."""

    def __init__(self, process):
        self.process, self.log = process, []
        for line in process.stderr:
            self.log.append(line)
            if '"listening"' in line:
                break
        else:
            pytest.fail(f"the daemon did not start: {self.log}")
        self.facts = json.loads(line)
        self.address = self.facts["address"]
        self._reader = threading.Thread(target=self.log.extend, args=[process.stderr], daemon=True)
        self._reader.start()

    def end(self, signal):
        """Gives its exit status."""
        self.process.send_signal(signal)
        self._reader.join()
        return self.process.wait()


@contextmanager
def new_home():
    with tempfile.TemporaryDirectory(prefix="cayley-") as folder:
        home = Home(folder)
        try:
            yield home
        finally:
            home.close()


@pytest.fixture(scope="session")
def home():
    """Its daemon is shared by the whole run, and must log no fault."""
    with new_home() as shared:
        pid = shared.client.status().pid
        yield shared
        assert "Traceback" not in (shared.folder / "daemon.log").read_text()
        assert shared.client.status().pid == pid


@pytest.fixture
def empty_home():
    """One where no daemon has been started."""
    with new_home() as fresh:
        yield fresh


@pytest.fixture(scope="session")
def client(home):
    return home.client


@pytest.fixture(autouse=True)
def _reading(request):
    """Tests of the readers ask the shared daemon about built-in puzzles, as a call would."""
    reads = request.path.parent.name == "client"
    with asking(request.getfixturevalue("client").directory) if reads else nullcontext():
        yield


@pytest.fixture
def cayley(home, capsys, monkeypatch):
    """Runs the command in this process, which spares its start-up, against the shared daemon."""
    from cayley.cli import run

    def command(*arguments):
        capsys.readouterr()
        status = run(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    monkeypatch.setenv("CAYLEY_HOME", str(home.folder))
    monkeypatch.delenv("CAYLEY_SERVER", raising=False)
    return command


@pytest.fixture
def serve(empty_home, monkeypatch):
    """Starts `cayley serve` in the empty home, by default on a free port of loopback.

    The test's own clients are its owner's.
    """
    monkeypatch.setenv("CAYLEY_HOME", str(empty_home.folder))
    monkeypatch.delenv("CAYLEY_TOKEN", raising=False)

    def start(*arguments, **variables):
        listens = any(str(it).startswith(("--listen", "--config")) for it in arguments)
        where = () if listens else ("--listen=127.0.0.1:0",)
        return Served(empty_home.start("serve", *where, *arguments, **variables))

    return start


@pytest.fixture(params=["CAYLEY_PORTABLE", "CAYLEY_NO_AVX512", "widest"])
def instructions(request, monkeypatch):
    """Each version of the vector code that this processor can run."""
    if request.param != "widest":
        monkeypatch.setenv(request.param, "1")
