"""What the rule files remember, as a position holds it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.game import Game
from ..core.position_files import Fields
from ..core.state import State
from ..players.declarations import Memory, blank_memory
from ..user_rules.hook_calls import declared_by, field_for

# What only these use cannot change the game, and may be a count of cards that nobody has seen.
_ONLOOKERS = ("measure", "before_move", "resample")


def _records(game: Game, state: State) -> Iterator[tuple[str, Any]]:
    """Each by the name of its class, which is numbered if it is not the first of that name."""
    hooks = (hook for hook in game.hooks() if hook.kind not in _ONLOOKERS)
    used = dict.fromkeys(one for hook in hooks for one in declared_by(hook, game.files[0].usual).values())
    names: list[str] = []
    memories: list[type] = [one for one in used if issubclass(one, Memory)]
    for one in (one for one in memories if blank_memory(one).nbytes):
        names.append(name := one.__name__)
        record = np.frombuffer(getattr(state, field_for(one)), blank_memory(one).dtype, 1)
        yield name + f"-{names.count(name)}" * (names.count(name) > 1), record


def remembered(game: Game, state: State) -> dict[str, dict[str, Any]]:
    return {
        name: {field: record[field][0].tolist() for field in record.dtype.names}
        for name, record in _records(game, state)
    }


def _numbers(given: object, blank: Any, where: str) -> Any:
    numbers = np.array(given, object)
    kinds, words = {"b": ((bool,), "true or false"), "i": ((int,), "a whole number")}.get(
        blank.dtype.kind, ((int, float), "a number")
    )
    if numbers.shape != blank.shape or not all(
        isinstance(one, kinds) and (not isinstance(one, int) or -(2**63) <= one < 2**63)
        for one in numbers.flat
    ):
        size = f"a list of {' lists of '.join(map(str, blank.shape))} items, each " * bool(blank.shape)
        raise InputError(f"{where} must be {size}{words}.")
    return numbers


def remind(game: Game, state: State, given: object) -> None:
    records = dict(_records(game, state))
    for name, values in Fields(given, records, "memory").given.items():
        record = records[name]
        fields = Fields(values, record.dtype.names, f"memory.{name}")
        for field, value in fields.given.items():
            record[field][0] = _numbers(value, record[field][0], fields.named(field))
