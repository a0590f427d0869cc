from cayleyd.arrays import Keys, State
from cayleyd.compute.interface import Codes, Distances, Metric
from cayleyd.native.budget import Budget
from cayleyd.native.moves import MoveSet

def matrix(
    moves: MoveSet, metric: Metric, queries: State, keys: Keys, budget: Budget
) -> Distances: ...
def paired(
    moves: MoveSet, metric: Metric, queries: State, keys: Keys, budget: Budget
) -> Distances: ...
def nearest(
    moves: MoveSet, metric: Metric, queries: State, keys: Keys, count: int, budget: Budget
) -> Codes: ...
