"""The manual's examples run."""

import re
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "library.md").read_text()


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", MANUAL, re.S), ids=len)
def test_library_example(example, client, monkeypatch, capsys):
    monkeypatch.setenv("CAYLEY_SERVER", client.address)
    exec(example, {})
    assert capsys.readouterr().out
