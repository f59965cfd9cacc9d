"""Calls hooks: each with the arguments that it names, and all of one kind in order, as one function."""

import ctypes
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from typing import Any

from ..core.game import PAYOFF
from ..core.harness import LEGAL, harness_of
from ..core.hook_files import DECLARED, Hook, HookFile, OwnMeasure, RuleError
from ..core.primitives.generating import generated
from ..core.primitives.hints import compiled_apart, in_python
from ..core.primitives.plain import as_bool, as_float, as_whole, plain
from ..core.primitives.structs import address_of, caster, facade_at, size_of, struct_at, struct_of
from ..core.state import MAX_PLAYERS, Move, State, load_move
from ..core.steps import ACTED, ACTING, NO_VALUE, announce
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
from .moves import kind_of, readings

# Every hook is called with the state, a move, a seat, and a number that is a card or a score.
Call = Callable[[Any, Move, int, int], Any]
MAX_STATE_BYTES = 64_000
_BASES = {"options": Options, "traits": Traits, "state": Memory, "memory": Memory}
_GIVEN = {"move": "_move", "seat": "_seat", "card": "_number", "score": "_number"}
_TYPES: dict[str, type] = {"_state": State, "_move": Move}  # of a call's arguments
FIRST_FORBIDDEN = 1000  # the fault of a move that a hook forbids is this and the hook's number
_MOST_MEASURED = 10_000_000
whole_at = struct_at(struct_of("Whole", {"value": ctypes.c_int64}))
_fraction_at = struct_at(struct_of("Fraction", {"value": ctypes.c_double}))


def count_for(state: State, start: int, seat: int) -> None:
    """In a column for each seat. The mask shows the compiler that nothing else is written."""
    whole_at(address_of(state) + start + 8 * (seat & 15)).value += 1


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


def _ignore(result: Any) -> None:
    pass


def _result_of(hook: Hook) -> tuple[type | None, Callable[[Any], Any]]:
    """The type in which the engine takes it, and what converts to that."""
    if hook.kind in ("forbid", "when"):
        return bool, as_bool
    is_measured = hook.kind in ("measure", "payoff")
    if hook.kind == "value" or (is_measured and measure_of(hook).kind == "fraction"):
        return float, as_float
    return (int, as_whole) if is_measured or hook.kind in ("score", "standing", "copies") else (None, _ignore)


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
        call = f"_given(_hook({', '.join(values[name] for name in hook.arguments)}))"
        if hook.kind in ("view", "scene"):
            return generated(hook.name, arguments, call, names | {"_plain": plain, "_given": plain})
        result, given = _result_of(hook)
        function = generated(hook.name, arguments, call, names | {"_plain": plain, "_given": given})
        return compiled_apart(function, tuple(_TYPES.get(name, int) for name in arguments), result)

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


def measure_of(hook: Hook) -> OwnMeasure:
    if hook.kind == "payoff":
        return OwnMeasure(PAYOFF, (hook.words[:1].upper() + hook.words[1:80]), "fraction", True)
    returns, by_move = hook.hint("return"), bool({"move", "card"} & {*hook.arguments})
    kind = "share" if returns is bool and not by_move else "whole" if returns in (int, bool) else "fraction"
    title = hook.words[:1].upper() + hook.words[1:80]
    return OwnMeasure(hook.name, title, kind, by_move or "seat" in hook.arguments)  # type: ignore[arg-type]


def _acting(hook: Hook, call: Call, number: int, file: int) -> Call:
    loss = f"{hook.place}: {hook.name}() loses a card. Put down each card that it takes."

    def act(state: State, move: Move, seat: int, card: int) -> None:
        harness = harness_of(state)
        in_python(announce, state, ACTING, number)
        harness.actor, lifted = file + 1, harness.lifted_count
        call(state, move, seat, card)
        harness.actor = 0
        in_python(announce, state, ACTED, number)
        if harness.lifted_count != lifted:  # which is left out of a hook that takes no card
            raise RuleError(loss)

    return act


def _forbidding(forbids: Call, fault: int, otherwise: Call) -> Call:
    def fault_of(state: State, move: Move, seat: int, card: int) -> Any:
        return fault if forbids(state, move, seat, card) else otherwise(state, move, seat, card)

    return fault_of


def _unless(kind: int, allows: Call) -> Call:
    return lambda state, move, seat, card: move.kind == kind and not allows(state, move, seat, card)


def _if_of_kind(kind: int, call: Call, otherwise: Call) -> Call:
    def make(state: State, move: Move, seat: int, card: int) -> None:
        if move.kind == kind:
            call(state, move, seat, card)
        else:
            otherwise(state, move, seat, card)

    return make


def _undeclared(state: State, move: Move, seat: int, card: int) -> None:
    raise RuleError("A move was offered that none of the files in play declares. Give its file to --with.")


def _unless_another_asks(call: Call, file: int) -> Call:
    def offer(state: State, move: Move, seat: int, card: int) -> None:
        if state.asker == 0 or state.asker == file + 1:
            call(state, move, seat, card)

    return offer


def _valuing(hook: Hook, call: Call) -> Callable[[Any, int], float]:
    unfit = f"{hook.place}: {hook.name}() must return a chance from 0 to 1, or -1 if it cannot say yet."

    def value(state: State, seat: int) -> float:
        chance = call(state, load_move(state.move), seat, 0)
        if not (0 <= chance <= 1 or chance == -1):
            raise RuleError(unfit)
        return NO_VALUE if chance < 0 else chance

    return value


def _estimating(hook: Hook, call: Call) -> Callable[[Any, int], float]:
    unfit = f"{hook.place}: {hook.name}() must return the payoff to expect, or math.nan if it cannot say yet."

    def value(state: State, seat: int) -> float:
        payoff = call(state, load_move(state.move), seat, 0)
        if abs(payoff) > _MOST_MEASURED:
            raise RuleError(unfit)
        return NO_VALUE if math.isnan(payoff) else payoff

    return value


def _measuring(hook: Hook, call: Call, start: int) -> Call:
    measure = measure_of(hook)
    is_whole, step = measure.kind != "fraction", 8 * measure.per_seat
    low, high = (0, 1) if measure.kind == "share" else (-_MOST_MEASURED, _MOST_MEASURED)
    cell_at = whole_at if is_whole else _fraction_at
    what = "a whole number, as its annotation says" if is_whole else "a number"
    unfit = f"{hook.place}: the measure {hook.name} must be {what}, from {low:,} to {high:,}."

    def add(state: State, move: Move, seat: int, card: int) -> None:
        cell = cell_at(address_of(state) + start + step * (seat & 15))
        value = call(state, move, seat, card)
        if not low <= cell.value + value <= high:
            raise RuleError(unfit)
        cell.value += value

    return add


class Chains:
    def __init__(
        self, files: Sequence[HookFile], caller_of: Callable[[Hook], Caller], state_type: Any
    ) -> None:
        self.hooks = [(hook, number) for number, file in enumerate(files) for hook in file.hooks]
        self.files, self.state_type = files, state_type
        self._call = cache(lambda hook, file: caller_of(hook).call(hook, file))

    def of(self, *kinds: str) -> Iterator[tuple[Hook, Call, int, int]]:
        """Each hook with its call, its number and its file's."""
        for number, (hook, file) in enumerate(self.hooks):
            if hook.kind in kinds:
                yield hook, self._call(hook, file), number, file

    def column_start(self, name: str) -> int:
        own_row = self.state_type.fields["own_row"]
        return int(self.state_type.own_row.offset + getattr(own_row, name).offset)

    def plain(self, kind: str) -> Call:
        return in_order([call for _, call, _, _ in self.of(kind)])

    def acting(self, kind: str) -> Call:
        return in_order(
            [
                _acting(hook, for_each_seat(call) if "seat" in hook.arguments else call, number, file)
                for hook, call, number, file in self.of(kind)
            ]
        )

    def forbidding(self) -> Call:
        chain: Call = lambda state, move, seat, card: LEGAL  # noqa: E731
        for hook, call, number, _ in reversed([*self.of("forbid", "when")]):
            forbids = _unless(kind_of(hook.move.name), call) if hook.move else call
            chain = _forbidding(forbids, FIRST_FORBIDDEN + number, chain)
        return chain

    def making(self) -> Call:
        chain: Call = _undeclared
        for hook, call, number, file in reversed([*self.of("move")]):
            chain = _if_of_kind(kind_of(hook.name), _acting(hook, call, number, file), chain)
        return chain

    def offering(self) -> Call:
        return in_order([_unless_another_asks(call, file) for _, call, _, file in self.of("offer")])

    def valuing(self) -> Callable[[Any, int], float] | None:
        """The last file's."""
        valuing = _estimating if any(self.of("payoff")) else _valuing
        return next((valuing(hook, call) for hook, call, _, _ in reversed([*self.of("value")])), None)

    def paying(self) -> Callable[[Any, int], float] | None:
        if not any(self.of("payoff")):
            return None
        start = self.column_start(f"{PAYOFF}_0")
        return lambda state, seat: _fraction_at(address_of(state) + start + 8 * seat).value

    def measuring(self, by_move: bool) -> Call:
        calls = []
        for hook, call, _, _ in self.of("measure", "payoff"):
            if by_move == bool({"move", "card"} & {*hook.arguments}):
                measure = measure_of(hook)
                add = _measuring(hook, call, self.column_start(measure.columns(MAX_PLAYERS)[0]))
                calls.append(for_each_seat(add) if measure.per_seat and not by_move else add)
        return in_order(calls)
