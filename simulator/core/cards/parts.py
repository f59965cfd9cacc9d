"""How hooks and views find a zone or a count: by its name, and then by its seat and its place."""

from collections.abc import Callable
from operator import index
from typing import Annotated, Any

from ..hook_files import RuleError
from ..primitives.hints import assume, when_compiled
from ..primitives.plain import plain
from ..primitives.structs import Address, Series, Struct, address_of, facade_at, struct, struct_at
from ..state import MAX_PLAYERS, NOBODY, State
from ..view import checked_seat
from .deck import NoSuchPart
from .facades import facades_of
from .storage import EVERYONE, StoredZone, zone_at
from .zones import ALL, Laid, Zones

MOST_COUNTED = 10**15
_state_at = struct_at(State)
_Finder = Callable[[Address], Any]


@struct
class _Counts(Struct):
    numbers: Annotated[list[int], MAX_PLAYERS]


def _finder(laid: Laid, facade: Any) -> Callable[[Address, int], Any]:
    """Its function takes a zone's address and its `home`.

    Compiled, it says what `Zones.lay` has written there, so that only the code for such a zone is left.
    """
    facade_of: _Finder = facade_at(facade)
    room, seen_by, top_seen_by = laid.room, laid.field.seen_by, getattr(laid.field, "top_seen_by", NOBODY)

    def find(address: Address, home: int) -> Any:
        zone = zone_at(address)
        assume(zone.home == home)
        assume(zone.room == room)
        if seen_by == ALL or seen_by == NOBODY:
            assume(zone.seers == EVERYONE * (seen_by == ALL))
        if top_seen_by == ALL or top_seen_by == NOBODY:
            assume(zone.top_seers == EVERYONE * (top_seen_by == ALL))
        return facade_of(address)

    return when_compiled(find)(lambda address, home: facade_of(address))


def _row(laid: Laid, item: Any, stride: int, size_of: Callable[[Address], int], name: str) -> Any:
    find, no_such = _finder(laid, item), f"no such {name}: they count from 0"

    def by_number(row: Any, number: int) -> Any:
        if not 0 <= number < size_of(address_of(row._state)):
            raise IndexError(no_such)
        return find(address_of(row._state) + number * stride, row._state.home + number * stride)

    class Row(Series[Any]):
        __slots__ = ()
        STATE, ITEM = StoredZone, item

        def __len__(self) -> int:
            return size_of(address_of(self._state))

        @when_compiled(by_number)  # type: ignore[arg-type]
        def __getitem__(self, number: Any) -> Any:
            if not isinstance(number, tuple):
                return by_number(self, index(number))
            seat, place = number
            return self[seat][place]

        def __getattr__(self, member: str) -> Any:
            raise NoSuchPart(f"there is one for each {name}. Say which, as in `[{name}].{member}`")

        def _advance(self, place: int) -> int:
            return place + 1 if place < size_of(address_of(self._state)) else 0

        def _item(self, place: int) -> Any:
            return by_number(self, place - 1)

    return Row


def _in_rows(laid: Laid, zone: Any) -> _Finder:
    places, start = laid.field.places, laid.start
    if places:
        zone = _row(laid, zone, laid.stride, lambda address: places, "place")
    if laid.field.per_seat:
        stride = laid.offset(1, 0) - start
        zone = _row(laid, zone, stride, lambda address: _state_at(address - start).players, "seat")
    find = _finder(laid, zone)
    return lambda address: find(address, start)


def _counts(start: int, may_change: bool) -> _Finder:
    """Of a `Count` for each seat, which lies this far into the state."""

    def checked(counts: _Counts, seat: int) -> int:
        return checked_seat(_state_at(address_of(counts) - start), seat)

    class SeenCounts(Series[_Counts]):
        __slots__ = ()
        STATE = _Counts

        def __len__(self) -> int:
            return _state_at(address_of(self._state) - start).players

        def __getitem__(self, seat: int) -> int:
            return self._state.numbers[checked(self._state, seat)]

        def _advance(self, place: int) -> int:
            return place + 1 if place < _state_at(address_of(self._state) - start).players else 0

        def _item(self, place: int) -> int:
            return self._state.numbers[place - 1]

    class Counts(SeenCounts):
        __slots__ = ()

        def __setitem__(self, seat: int, number: int) -> None:
            if not -MOST_COUNTED <= number <= MOST_COUNTED:
                raise RuleError("a Count must stay within ±1,000,000,000,000,000")
            self._state.numbers[checked(self._state, seat)] = plain(number)

    return facade_at(Counts if may_change else SeenCounts)


def finders(zones: Zones, may_change: bool) -> dict[str, tuple[_Finder, int]]:
    """For each zone, and each count for the seats: what gives it from its address, and where it lies."""
    found = {
        laid.name: (_in_rows(laid, facade), laid.start) for laid, facade in facades_of(zones, may_change)
    }
    return found | {name: (_counts(start, may_change), start) for name, start in zones.seat_counts.items()}
