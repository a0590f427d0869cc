"""Coset tables: their design, their files, and the check that they pass before they are used."""

import numpy as np
import pytest

from cayleyd.families.recognise import named
from cayleyd.tables import patterns
from cayleyd.tables.cache import Tables
from cayleyd.tables.cosets import catalogue, layers, table
from cayleyd.tables.disk import Disk
from disguises import built_in
from helpers import budget, scrambled


def catalogue_of(name, folder=None):
    problem = patterns.refined(scrambled(built_in(name), 0))
    tables = Tables(budget().memory, Disk(folder))
    return catalogue.catalogue(problem, tables, budget()), tables


def test_a_cube_gets_flips_and_twists_under_sixteen_symmetries():
    found, _ = catalogue_of("cube_3:htm")
    design = found.within(1e9, 8 << 30)
    assert (design.bits, len(design.split.group)) == (2, 16) and design.depth > 10
    assert design.nbytes < 0.55 * (8 << 30) and found.within(1e9, 1 << 30).depth < design.depth


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A table on disk, and a way to get it again that says whether it had to be searched."""
    monkeypatch.setattr(table, "WORTH_SAVING", 0)
    searches, begin = [], layers.Search.__init__
    monkeypatch.setattr(layers.Search, "__init__", lambda *it: searches.append(begin(*it)))

    def get():
        found, tables = catalogue_of("topspin_10/4", tmp_path)
        searches.clear()
        return found.get(found.designs[0], tables, budget()), bool(searches)

    return get()[0], get


def test_a_table_is_read_back(stored):
    first, get = stored
    second, searched = get()
    assert not searched and np.array_equal(first.words, second.words)


def swap_rows(words):
    words[1:] = np.roll(words[1:], 1, axis=0)


def raise_the_goal(words):
    words[0] = np.where(words[0], words[0] | np.uint64(0x2222222222222222), words[0])


def lose_a_row(words):
    words[len(words) // 2] = 0


@pytest.mark.parametrize("damage", [swap_rows, raise_the_goal, lose_a_row])
def test_a_wrong_table_with_a_good_checksum_is_built_again(stored, damage, monkeypatch):
    (first, get), load = stored, Disk.load

    def damaged(disk, identity, contents, budget):
        sound = load(disk, identity, contents, budget)
        if identity.endswith(b" words"):
            damage(np.frombuffer(contents, np.uint64).reshape(first.words.shape))
        return sound

    monkeypatch.setattr(Disk, "load", damaged)
    second, searched = get()
    assert searched and np.array_equal(first.words, second.words)


def test_a_new_table_that_fails_its_check_is_never_used(monkeypatch):
    monkeypatch.setattr(layers.Search, "depths", property(lambda _: [9, 0, *range(50, 64)]))
    problem = patterns.refined(scrambled(named("topspin_10/4"), 0))
    found = catalogue.catalogue(problem, tables := Tables(budget().memory, Disk(None)), budget())
    with pytest.raises(table.WrongTable):
        found.get(found.designs[0], tables, budget())
