"""The portfolio that runs when no method is named."""

from cayleyd.methods import exact
from cayleyd.methods.method import Method, Options

METHOD = Method("auto", "Chooses among the other methods.", exact.BIDIRECTIONAL.run, Options)
