"""The arguments of a user's move: their types, the values of each, and where they lie in a `Move`."""

import zlib
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Annotated, Any, Literal, NamedTuple

from ..core.cards.deck import KINDS, NO_CARD, look_up
from ..core.cards.storage import StoredHand, hand_at, next_kind
from ..core.cards.zones import CardIn, PlaceIn, Zones
from ..core.game import Rules
from ..core.hook_files import Hook, RuleError
from ..core.primitives.generating import generated
from ..core.primitives.structs import address_of
from ..core.scene import Card
from ..core.standings import has_seat
from ..core.state import MAX_PLAYERS, Move, State, make_move
from ..core.tabletop import FIRST_OWN_KIND, MOST_IN_A_FIELD

Seat = Annotated[int, "seat"]
MOST_ARGUMENTS = 5
HOW_TO_DECLARE = "Give each of its numbers a range, as in `cell: Annotated[int, range(6)]`."
_HALF = 7  # bits for each of two numbers that share a field
_MOST_TRIED = 1_000_000
_END = -1


class Below(NamedTuple):
    """Annotates a number that is less than one of the game's options."""

    option: str
    most: int  # that the option may be


class Argument(NamedTuple):
    name: str
    kind: Literal["card", "seat", "place", "number"]
    values: range | None = None  # of a place, or of a number that declares them
    zone: Any = None  # that a card is in, or a place of
    option: str = ""  # that a number is below

    def values_under(self, rules: Rules) -> range | None:
        return range(rules[self.option]) if self.option else self.values


def _argument(hook: Hook, name: str, hint: Any) -> Argument:
    if hint is Card or hint == Seat:
        return Argument(name, "card" if hint is Card else "seat")
    for detail in getattr(hint, "__metadata__", ()):
        if isinstance(detail, CardIn):
            return Argument(name, "card", zone=detail.zone)
        if isinstance(detail, PlaceIn):
            return Argument(name, "place", range(detail.zone.places), detail.zone)
        if isinstance(detail, Below):
            return Argument(name, "number", range(detail.most), option=detail.option)
        if isinstance(detail, range):
            if detail.step != 1 or not 0 <= detail.start < detail.stop <= MOST_IN_A_FIELD + 1:
                raise RuleError(f"{hook.place}: the range of `{name}` must count up by 1 within 0 to 32,767.")
            return Argument(name, "number", detail)
    return Argument(name, "number")


@cache
def arguments_of(hook: Hook) -> tuple[Argument, ...]:
    """Of a move, or of a view's accessor."""
    return tuple(_argument(hook, name, hook.hint(name, with_details=True)) for name in hook.own_arguments)


def kind_of(name: str) -> int:
    """A move's kind hangs on its name alone, so that it is the same wherever the file is imported."""
    return FIRST_OWN_KIND + zlib.crc32(name.encode()) % (MOST_IN_A_FIELD - FIRST_OWN_KIND)


def card_argument(hook: Hook) -> str:
    """The name of the first that is a card, if any. It lies in the move's `card`."""
    return next((one.name for one in arguments_of(hook) if one.kind == "card"), "")


def _fields(hook: Hook) -> list[list[str]]:
    """The arguments in each of a move's `card`, `source` and `target`."""
    names = hook.own_arguments
    first = card_argument(hook) or (names[0] if names[3:] else "")
    rest = [name for name in names if name != first]
    later = [rest[:-2], rest[-2:]] if names[3:] else [[]] * (3 - len(names)) + [[name] for name in rest]
    return [[first], *later] if first else later


def _pair(low: int, high: int) -> int:
    if (low | high) >> _HALF:
        raise ValueError("in a move of over three arguments, each must be from 0 to 127")
    return low | high << _HALF


def bits_of(hook: Hook) -> dict[str, tuple[int, int, int]]:
    """For each argument, the number of its field in a `Move`, and its shift and its mask there."""
    found = {
        name: (field, _HALF * place, (1 << _HALF) - 1 if names[1:] and not place else -1)
        for field, names in enumerate(_fields(hook), 1)
        for place, name in enumerate(names)
    }
    return {name: found[name] for name in hook.own_arguments}


def readings(hook: Hook) -> dict[str, str]:
    """The code that reads each argument from `_move`."""
    bits = bits_of(hook).items()
    return {name: f"_move.{Move._fields[field]} >> {shift} & {mask}" for name, (field, shift, mask) in bits}


@cache
def maker_of(hook: Hook) -> Any:
    """Makes the move from its arguments. Its `arguments` gives them back."""
    fields = [f"_pair({', '.join(names)})" if names[1:] else "".join(names) or "0" for names in _fields(hook)]
    made = f"_make({kind_of(hook.name)}, {', '.join(fields)})"
    maker = generated(hook.name, hook.own_arguments, made, {"_make": make_move, "_pair": _pair})
    read = "".join(f"{code}, " for code in readings(hook).values())
    maker.kind, maker.arguments = kind_of(hook.name), generated("arguments", ["_move"], f"({read})", {})
    return maker


# Gives an argument's lowest value above another, or _END.
_After = Callable[[State, int], int]
_Visit = Callable[[State, int, int, int, int, int], bool]  # takes the latest five arguments


def _next_seat(state: State, seat: int) -> int:
    seat += 1
    while seat < state.players and has_seat(state.out, seat):
        seat += 1
    return seat if seat < state.players else _END


def _movers_hand(argument: Argument, zones: Zones) -> Callable[[State], StoredHand]:
    laid = zones.find(argument.zone)
    start, stride = laid.start, laid.stride * laid.field.per_seat
    return lambda state: hand_at(address_of(state) + start + state.seat * stride)


def _card_after(argument: Argument, zones: Zones) -> _After:
    if not argument.zone:
        cards = [card for card, face in zones.faces.items() if face.copies]
        later = look_up({at: min((one for one in cards if one > at), default=_END) for at in range(KINDS)})
        return lambda state, card: later(max(card, NO_CARD)) if card < KINDS else _END
    hand_of = _movers_hand(argument, zones)

    def next_in_hand(state: State, card: int) -> int:
        return (next_kind(hand_of(state).kinds, max(card, NO_CARD)) if card < KINDS else NO_CARD) or _END

    return next_in_hand


def _after(hook: Hook, argument: Argument, zones: Zones | None) -> _After:
    if argument.kind == "seat":
        return _next_seat
    if argument.kind == "card" and zones:
        return _card_after(argument, zones)
    if argument.values is None:
        raise RuleError(
            f"{hook.place}: nothing offers the move {hook.name}, and `{argument.name}` could be anything. "
            "Give it a type, such as Seat, State.hand.Card or Annotated[int, range(6)], or write an `offer`."
        )
    if argument.option:
        limit = generated("limit", ["_state"], f"_state.rules.{argument.option}", {})
        return lambda state, number: number + 1 if number + 1 < limit(state) else _END
    first, end = argument.values.start, argument.values.stop
    return lambda state, number: max(number + 1, first) if number + 1 < end else _END


def _has(hook: Hook, argument: Argument, zones: Zones | None) -> Callable[[State, int], bool]:
    """Its function tells whether the argument may have a value now."""
    if argument.values and not argument.option:
        first, end = argument.values.start, argument.values.stop
        return lambda state, value: first <= value < end
    after = _after(hook, argument, zones)
    if not (zones and argument.zone and argument.kind == "card"):
        return lambda state, value: value >= 0 and after(state, value - 1) == value
    hand_of = _movers_hand(argument, zones)
    return lambda state, card: 0 <= card < KINDS and hand_of(state).counts[card] > 0


def _looping(after: _After, inner: _Visit) -> _Visit:
    def loop(state: State, first: int, second: int, third: int, fourth: int, fifth: int) -> bool:
        value = after(state, _END)
        while value != _END:
            if not inner(state, second, third, fourth, fifth, value):
                return False
            value = after(state, value)
        return True

    return loop


def each_move(hook: Hook, zones: Zones | None, take: Callable[[Any, Move], bool]) -> Callable[[Any], bool]:
    """Its function calls `take` with each form that the move may have now, for as long as that gives True."""
    arguments, names = arguments_of(hook), [f"_{number}" for number in range(MOST_ARGUMENTS)]
    most = {"seat": MAX_PLAYERS, "card": len(zones.faces) if zones else 0}
    if prod(len(one.values or range(most.get(one.kind, 0))) for one in arguments) > _MOST_TRIED:
        raise RuleError(
            f"{hook.place}: {hook.name} has over a million forms to try. Write an `offer` for it."
        )
    made = f"_take(_state, _make({', '.join(names[MOST_ARGUMENTS - len(arguments) :])}))"
    visit: _Visit = generated(hook.name, ["_state", *names], made, {"_take": take, "_make": maker_of(hook)})
    for argument in reversed(arguments):
        visit = _looping(_after(hook, argument, zones), visit)
    return lambda state: visit(state, 0, 0, 0, 0, 0)


def fitting(hook: Hook, zones: Zones | None) -> Callable[[Any, Move], bool]:
    """Its function tells whether `each_move` would come to a move of that kind."""
    names = {f"_has_{one.name}": _has(hook, one, zones) for one in arguments_of(hook)}
    tests = [f"_has_{name}(_state, {code})" for name, code in readings(hook).items()]
    fields = zip(Move._fields[1:], _fields(hook), strict=True)
    bounds = [f"_move.{field} == 0" for field, held in fields if not held]
    fits: Callable[[Any, Move], bool] = generated(
        "fits", ["_state", "_move"], " and ".join(bounds + tests), names
    )
    return fits
