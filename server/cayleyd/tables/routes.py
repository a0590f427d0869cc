"""What stands in for a word table where an orbit has too many 3-cycles to list."""

import numpy as np

from cayleyd.descriptions import Description
from cayleyd.native.budget import Budget
from cayleyd.native.routes import Routes
from cayleyd.tables.three_cycles import Layers, Seeds, spellings


class RouteTable:
    def __init__(self, layers: Layers, seeds: Seeds, twists: int, budget: Budget) -> None:
        targets, orders = np.argsort(layers.moves()).astype(np.uint16), layers.orders.tolist()
        words = (
            [it for layer, amount in seed for it in spellings(layer, amount, orders[layer])[0]]
            for seed in seeds()
        )
        self.routes, self._pieces = Routes(targets, words, twists, budget), len(targets.T) // twists
        self.mean_length = self.routes.mean_length

    @property
    def nbytes(self) -> int:
        return self.routes.nbytes

    @property
    def description(self) -> Description:
        return Description(f"routes to the 3-cycles of {self._pieces} pieces")
