"""What a seat can see of a position, and what users' files keep in it."""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.game import Game
from ..core.harness import copy_of
from ..core.scene import Layout
from ..core.state import Move, State
from ..players.declarations import Memory, blank_memory
from ..user_rules.chains import field_for

_MOST_NUMBERS = 128  # with which an accessor is asked, and that are read of what it gives
_FEW_NUMBERS = (0, _MOST_NUMBERS, 16, 5)  # for an argument that takes any, by the number of arguments


def imagined(game: Game, state: State, seat: int, key: int) -> State:
    game.steps.imagine(world := copy_of(state), seat, key)
    return world


def turned_to(game: Game, state: State, seat: int) -> State:
    """A copy, in which the view and the legal moves are that seat's."""
    game.steps.turn_to(turned := copy_of(state), seat)
    return turned


def legal_moves(game: Game, state: State) -> list[Move]:
    return [game.steps.move_at(state, number) for number in range(game.steps.move_count(state))]


def _plain(value: Any) -> object:
    if isinstance(value, (int, float, str, np.generic)):
        return repr(value)
    return [*map(_plain, islice(value, _MOST_NUMBERS))]


def _answer(accessor: Callable[..., object], *numbers: int) -> object:
    with suppress(Exception):  # the numbers may make no sense
        return _plain(accessor(*numbers))
    return None


def _numbers(answer: Callable[..., object], count: int) -> Iterator[range]:
    """For each argument, up to the highest that it takes."""
    for place in range(count):
        asked = ([number * (at == place) for at in range(count)] for number in range(_MOST_NUMBERS)[::-1])
        end = next((one[place] + 1 for one in asked if answer(*one) is not None), 0)
        yield range(end if 0 < end < _MOST_NUMBERS else _FEW_NUMBERS[min(count, 3)])


def readings(game: Game, state: State) -> dict[str, object]:
    """All that each accessor of the view says, but for those about moves."""
    view, found = game.view_type(state), {}
    for name, member in inspect.getmembers(game.view_type):
        if name.startswith(("_", "is_legal", "legal_move", "last_move")):
            continue
        if isinstance(member, property):
            found[name] = _answer(partial(getattr, view, name))
        elif inspect.isfunction(member):
            count = sum(one.default is one.empty for one in inspect.signature(member).parameters.values()) - 1
            answer = partial(_answer, partial(member, view))
            found[name] = [answer(*numbers) for numbers in product(*_numbers(answer, count))]
    return found


def has_scene(game: Game) -> bool:
    """One of cards, and not a list of the state's fields."""
    return not game.file or bool(game.zones or game.hooks("scene"))


def shown(game: Game, state: State, seat: int, face_down: bool = False) -> dict[str, list[object]]:
    """What a seat sees in the zones of each name, or with `face_down` all that lies there."""
    zones, facts = game.scene(state, seat) if has_scene(game) else ([], ())
    found: dict[str, list[object]] = {"sentences": [*facts]}
    for zone in zones:
        order: Any = sorted if zone.layout is Layout.HAND else list
        groups = [order(card if card.up or face_down else () for card in one) for one in zone.groups]
        found.setdefault(zone.name, []).append(zone._replace(groups=groups))
    return found


def hidden_cards(game: Game, state: State, seat: int) -> Iterator[tuple[Any, str]]:
    """Each face-down card, once under its zone and, unless that has no order, once under its own place."""
    for zone in game.scene(state, seat).zones:
        for group, cards in enumerate(zone.groups):
            for place, card in ((place, card) for place, card in enumerate(cards) if not card.up):
                yield (zone.name, zone.owner), card.face
                if zone.layout is not Layout.HAND:
                    yield (zone.name, zone.owner, group, place), card.face


@cache
def memories(game: Game) -> list[Any]:
    """The classes of the game's own state and of its rule files' memories."""
    classes: list[Any] = [one for file in game.files for one in file.classes if issubclass(one, Memory)]
    return [one for one in dict.fromkeys(classes) if blank_memory(one).nbytes]


def fields(game: Game, state: State) -> dict[str, NDArray[Any]]:
    """Those of the memories, each as an array that lies in the state."""
    found: dict[str, NDArray[Any]] = {}
    for one in memories(game):
        record = np.frombuffer(getattr(state, field_for(one)), blank_memory(one).dtype, 1)
        found |= {f"{one.__name__}.{name}": record[name][0, ...] for name in record.dtype.names or ()}
    return found


def differing(ours: dict[str, Any], theirs: dict[str, Any]) -> list[str]:
    def plain(value: Any) -> object:
        return value.tobytes() if isinstance(value, np.ndarray) else value

    return [name for name in ours | theirs if plain(ours.get(name)) != plain(theirs.get(name))]


def fields_apart(game: Game, ours: State, theirs: State) -> list[str]:
    return differing(fields(game, ours), fields(game, theirs))


def placed(game: Game, *kinds: str, names: Collection[str] = ()) -> str:
    """The lines of such hooks, with no folder, since a cached verdict serves a copy of the file too."""
    hooks = (one for one in game.hooks(*kinds) if not names or (one.move or one).name in names)
    return "".join(f" ({place})" for place in dict.fromkeys(Path(one.place).name for one in hooks))


def _changed(game: Game, state: State, world: State, seat: int) -> str:
    if zones := differing(shown(game, state, seat), shown(game, world, seat)):
        return f"what a seat sees in the scene's {', '.join(zones)}{placed(game, 'scene')}"
    if seat == state.seat and (names := differing(readings(game, state), readings(game, world))):
        return f"the view's {', '.join(names)}{placed(game, 'view', names=names)}"
    if seat == state.seat and (ours := legal_moves(game, state)) != (theirs := legal_moves(game, world)):
        for move in map(game.narrator.call, sorted({*ours} ^ {*theirs})):
            places = placed(game, "when", names=[move.partition("(")[0]]) + placed(game, "offer", "forbid")
            return f"the legal moves, such as {move}{places}"
        return f"the legal moves, in their order{placed(game, 'offer')}"
    return ""


def deals_exactly(game: Game) -> bool:
    """Whether worlds come from the zones alone, and so are never to blame."""
    return bool(game.zones) and not game.hooks("resample")


def what_changes(game: Game, state: State, world: State, seat: int) -> str:
    """The fault and its cure, if a seat is given anything that differs in a world imagined for it."""
    what = _changed(game, state, world, seat)
    if deals_exactly(game):
        return what and (
            f"hidden cards decide {what}. Use only cards that the seat sees, or `show` them first. "
            "If the rules tell it, keep it in a Count, and list that in `_public`"
        )
    return what and f"resample changes {what}. Show a seat only what it knows, and deal only the rest again"
