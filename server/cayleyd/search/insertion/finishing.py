"""Chooses how 3-cycles are inserted."""

from cayleyd.schedule.task import Search
from cayleyd.search.insertion.finisher import Finisher
from cayleyd.search.insertion.inserter import Inserter
from cayleyd.search.insertion.plan import Layout
from cayleyd.search.insertion.router import Router

BEAM_PART = 0.7
"""Of what the skeletons leave of a round. Reinsertion takes the rest."""


def finisher(search: Search, layout: Layout) -> Finisher:
    return Router(search, layout) if layout.wide else Inserter(search, layout)
