"""Who may be told a puzzle's name, which is often that of its owner's file."""

import threading
from collections.abc import Iterable

from cayley.notation import names
from cayley.v1 import puzzle_pb2
from cayleyd.families.recognise import is_named
from cayleyd.rpc.access import User
from cayleyd.wire.definitions import NAMELESS

HIDDEN = "another user's puzzle"
NAMES_A_USER = 256
LONGEST_NAME = 1024


class Privacy:
    """Tables are shared, so a user is shown a name only after having sent it."""

    def __init__(self) -> None:
        self._sent: dict[str, dict[str, None]] = {}
        self._lock = threading.Lock()

    def note(self, user: User, puzzles: Iterable[puzzle_pb2.Puzzle]) -> None:
        with self._lock:
            sent = self._sent.setdefault(user.name, {})
            for name in (it.definition.name[:LONGEST_NAME] or NAMELESS for it in puzzles):
                sent[name] = sent.pop(name, None)
                if len(sent) > NAMES_A_USER:
                    del sent[next(iter(sent))]

    def shown(self, user: User, name: str) -> str:
        built_in = is_named(names.choice(name).puzzle)
        return name if user.admin or built_in or name in self._sent.get(user.name, ()) else HIDDEN
