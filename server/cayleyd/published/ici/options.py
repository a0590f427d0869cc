"""The options of cycle intersection."""

from typing import Annotated, Literal

from msgspec import Meta

from cayleyd.published.ici.ranking import RANKINGS, parse_ranking
from cayleyd.search.method import Options


class IciOptions(Options, frozen=True, kw_only=True):
    word_length: Annotated[int, Meta(ge=1, le=1000, description="Moves in a random word")] = 25
    samples: Annotated[int, Meta(ge=1, le=1_000_000, description="Words drawn a round")] = 400
    top: Annotated[
        int, Meta(ge=0, le=1_000_000, description="Words kept and repeated; 0 for a quarter")
    ] = 0
    ranking: Annotated[
        str, Meta(description=f"Which words to keep, parted by commas: {', '.join(RANKINGS)}")
    ] = "longest,most_unique"
    distance: Annotated[
        Literal["auto", "manhattan", "breakpoints", "hamming"],
        Meta(
            description="By which bridges are chosen; auto is breakpoints on a ring, else hamming"
        ),
    ] = "auto"
    steering: Annotated[
        Literal["ends", "bridges"],
        Meta(description="Each side steers for the other's end, or for its latest bridge"),
    ] = "bridges"
    closest: Annotated[
        int,
        Meta(
            ge=0,
            le=1000,
            description="A bridge is drawn from this many closest states;"
            " 0 means ten when steering for the ends, and otherwise one",
        ),
    ] = 0
    rounds: Annotated[int, Meta(ge=0, description="The most rounds to try; 0 for no limit")] = 0
    ptr: Annotated[
        int, Meta(ge=1, le=1000, description="The most intersections to build paths through")
    ] = 10
    opd: Annotated[
        bool, Meta(description="Keep only the states of words that pass through the bridge")
    ] = False
    cycle_limit: Annotated[
        int, Meta(ge=2, le=1_000_000, description="Moves after which a cycle is cut off")
    ] = 2500
    shorten: Annotated[bool, Meta(description="Shorten the path that is found")] = True
    hop_depth: Annotated[
        int, Meta(ge=0, le=64, description="The most that the shortener strays from the path")
    ] = 8

    @property
    def kept(self) -> int:
        return self.top or -(-self.samples // 4)

    @property
    def choices(self) -> int:
        return self.closest or (10 if self.steering == "ends" else 1)

    def __post_init__(self) -> None:
        parse_ranking(self.ranking)
        if self.top > self.samples:
            raise ValueError(f"top is {self.top}, but there are only {self.samples} samples")
