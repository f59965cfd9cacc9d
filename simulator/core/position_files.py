"""How a game reads and writes a position as a person at the table would type it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import InputError, match_name
from .options import Option, Value

_MOST_ITEMS = 400
_REQUIRED: Any = object()


def items_of(given: object, what: str) -> list[Any]:
    """From a list, or from text with spaces or commas between them."""
    if isinstance(given, Mapping):
        raise InputError(f"{what} must be a list, as in [4, 5].")
    listed = re.findall(r"[^\s,]+", given) if isinstance(given, str) else given
    listed = listed if isinstance(listed, list) else [listed]
    if len(listed) > _MOST_ITEMS:
        raise InputError(f"{what} has over {_MOST_ITEMS} items, which is more than any deck has cards.")
    return listed


class Fields:
    """One table of a position file."""

    def __init__(self, given: object, known: Iterable[str], owner: str = "") -> None:
        if not isinstance(given, Mapping):
            raise InputError(f"{owner} must be a table of KEY = VALUE.")
        known, self._owner = [*known], owner
        self.given = {match_name(key, known, f"key{self._of}"): value for key, value in given.items()}
        if len(self.given) < len(given):
            raise InputError(f"A key{self._of} is given twice. Keep one.")

    @property
    def _of(self) -> str:
        return self._owner and f" of {self._owner}"

    def named(self, key: str) -> str:
        return f"{key}{self._of}"

    def get(self, key: str, default: Any = _REQUIRED) -> Any:
        if key not in self.given and default is _REQUIRED:
            raise InputError(f"{self.named(key)} is missing.")
        return self.given.get(key, default)

    def whole(self, key: str, low: int, high: int, default: int = _REQUIRED) -> int:
        return Option(self.named(key), 0, "", low, high).whole(self.get(key, default))

    def flag(self, key: str) -> bool:
        return bool(Option(self.named(key), False, "").parse(self.get(key, False)))

    def items(self, key: str, default: Any = ()) -> list[Any]:
        return items_of(self.get(key, [] if default == () else default), self.named(key))

    def rows(self, key: str) -> list[list[Any]]:
        return [items_of(row, self.named(key)) for row in self.items(key)]


@dataclass(frozen=True)
class Positions:
    """`read` and `write` have the players by their seats, and `implied_rules` from the one who is to move."""

    keys: tuple[str, ...]
    player_keys: tuple[str, ...]
    # Overwrites a state that has been dealt. Hidden cards may lie anywhere, since they are dealt again.
    read: Callable[[Any, Fields, list[Fields]], None]
    write: Callable[[Any], tuple[dict[str, Any], list[dict[str, Any]]]]  # the table's, and each seat's
    implied_rules: Callable[[Fields, list[Fields]], dict[str, Value]] = lambda table, players: {}


def left_of(deck: Counter[int], shown: Counter[int], name: Callable[[int], object]) -> Counter[int]:
    """The cards that a file does not show."""
    for card in filter(None, shown - deck):
        raise InputError(
            f"It shows {shown[card]} of the card {name(card)}, but the deck has only {deck[card]}."
        )
    return deck - shown


def read_round(state: Any, table: Fields, most_rounds: int) -> None:
    state.round = table.whole("rounds_played", 0, most_rounds - 1, 0)
    state.row.rounds = state.round + 1


def has_rule_files(state: Any) -> bool:
    """Then nearly any table can come about."""
    return hasattr(state, "allows")
