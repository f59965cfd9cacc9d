"""Finds room in the state for what hooks declare, and calls each hook with the arguments that it names."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from ..core.hook_files import DECLARED, Hook, HookFile, RuleError
from ..core.moves import Move
from ..core.primitives.generating import generated
from ..core.primitives.plain import plain
from ..core.primitives.structs import address_of, caster, facade_at, size_of, struct_of
from ..core.state import MAX_PLAYERS, State
from ..core.streams import Stream, random_at
from ..players.declarations import (
    Memory,
    Params,
    PlainMemory,
    blank_memory,
    params_struct,
    read_params,
    zones_in,
)
from .decorators import Options, Traits
from .moves import readings

# Every hook is called with the state, a move, a seat, and a number that is a card or a score.
Call = Callable[[Any, Move, int, int], Any]
MAX_STATE_BYTES = 64_000
_BASES = {"options": Options, "traits": Traits, "state": Memory, "memory": Memory}
_GIVEN = {"move": "_move", "seat": "_seat", "card": "_number", "score": "_number"}


def declared_by(hook: Hook, usual: dict[str, type]) -> dict[str, type]:
    """The class of each of a hook's `options`, `traits`, `state` and `memory`."""
    names = [name for name in hook.arguments if name in DECLARED]
    found = {name: hook.hint(name) or usual.get(name) for name in names}
    for name, declared in found.items():
        if not (isinstance(declared, type) and issubclass(declared, _BASES[name])):
            base = "State" if name == "state" else _BASES[name].__name__
            raise RuleError(
                f"{hook.place}: annotate `{name}` with your own subclass of {base}, as in `{name}: My{base}`."
            )
    return found  # type: ignore[return-value]


def classes_of(file: HookFile, usual: dict[str, type]) -> list[type]:
    used = (one for hook in file.hooks for one in declared_by(hook, usual).values())
    return list(dict.fromkeys([*file.usual.values(), *used]))


def _room_for(declared: Any) -> Any:
    if Params in declared.__mro__:
        return params_struct(declared) * (MAX_PLAYERS if Traits in declared.__mro__ else 1)
    if zones_in(declared) and not hasattr(declared, "_parts"):
        raise RuleError(f"{declared.__name__} has a zone or a Count, which only a game's own State may have.")
    if blank_memory(declared).nbytes > MAX_STATE_BYTES:
        raise RuleError(f"{declared.__name__} is over the limit of {MAX_STATE_BYTES // 8:,} numbers.")
    return ctypes.c_int64 * -(-blank_memory(declared).nbytes // 8)


def field_for(declared: type) -> str:
    return f"{declared.__name__} {id(declared)}"


def extended(state_type: type[State], classes: Iterable[type], **fields: Any) -> Any:
    """What was in the state stays where it was, so that strategies need not know of the rest."""
    rooms = {field_for(one): _room_for(one) for one in classes if field_for(one) not in state_type.fields}
    return struct_of("RuledState", rooms | fields, state_type)


def reader(declared: type) -> Callable[[int], Any]:
    if issubclass(declared, Params):
        return caster(declared, lambda address: read_params(declared, address))
    return caster(declared, lambda address: PlainMemory(declared, address))


class Caller:
    view_at: Callable[[int], Any]  # only a game's own has it

    def __init__(self, state_type: type[State], tabletop: type, usual: dict[str, type]) -> None:
        self._state_type, self._usual = state_type, usual
        self._table_at: Callable[[int], Any] = facade_at(tabletop)

    def _address(self, field: str) -> str:
        if field not in self._state_type.fields:
            raise RuleError(
                f"This may use only the classes given to Game(), and {field.split()[0]} is not one."
            )
        return f"_address_of(_state) + {getattr(self._state_type, field).offset}"

    def written(self, hook: Hook, arguments: Sequence[str], own: Sequence[str] = (), file: int = 0) -> Any:
        """A function of `arguments` that calls the hook, with `own` for the arguments that are its own."""
        names: dict[str, Any] = {"_hook": hook.function, "_address_of": address_of, "_random_at": random_at}
        names["_table_at"], values = self._table_at, _GIVEN | {"table": "_table_at(_address_of(_state))"}
        if "view" in hook.arguments and "view" not in hook.own_arguments:
            names["_view_at"], values["view"] = self.view_at, "_view_at(_address_of(_state))"
        if "rng" in hook.arguments:
            values["rng"] = f"_random_at({self._address('dice')} + {file * size_of(Stream)})"
        for name, declared in declared_by(hook, self._usual).items():
            seat = "_seat" if "_seat" in arguments else "_state.seat"
            step = f" + {seat} * {size_of(params_struct(declared))}" if name == "traits" else ""
            names[f"_{name}_at"] = reader(declared)
            values[name] = f"_{name}_at({self._address(field_for(declared))}{step})"
        values |= zip(hook.own_arguments, (f"_plain({one})" for one in own), strict=True)
        call = f"_plain(_hook({', '.join(values[name] for name in hook.arguments)}))"
        return generated(hook.name, [*arguments], call, names | {"_plain": plain})

    def call(self, hook: Hook, file: int) -> Call:
        fields = [readings(hook.move or hook)[name] for name in hook.own_arguments]
        call: Call = self.written(hook, ["_state", "_move", "_seat", "_number"], fields, file)
        return call


def _nothing(state: State, move: Move, seat: int, number: int) -> None:
    pass


def _both(first: Call, second: Call) -> Call:
    def both(state: State, move: Move, seat: int, number: int) -> None:
        first(state, move, seat, number)
        second(state, move, seat, number)

    return both


def in_order(calls: Sequence[Call]) -> Call:
    return reduce(_both, calls) if calls else _nothing


def for_each_seat(call: Call) -> Call:
    def each(state: State, move: Move, seat: int, number: int) -> None:
        for one in range(state.players):
            call(state, move, one, number)

    return each
