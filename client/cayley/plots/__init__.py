"""Pictures of states, searches and results. They need matplotlib, from the extra `plot`.

Each function gives a `Picture`, which shows itself in a notebook and has `save`.
"""

from importlib.util import find_spec

from cayley.errors import BadInput

if not find_spec("matplotlib"):
    raise BadInput("pictures need matplotlib: pip install matplotlib, or the extra [plot]")

from cayley.plots.canvas import Picture
from cayley.plots.charts import family, growth, progress, submission
from cayley.plots.sphere import sphere
from cayley.plots.states import solution, state

__all__ = ["Picture", "family", "growth", "progress", "solution", "sphere", "state", "submission"]
