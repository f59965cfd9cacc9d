"""Tells a learner of its table's cards and moves, and where its weights lie."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import Any

from ..core.cards.deck import KINDS
from ..core.cards.storage import CARD as CARD_BITS
from ..core.cards.storage import add_kind
from ..core.errors import InputError, match_name
from ..core.game import Game
from ..core.options import Value, show
from ..core.primitives.structs import address_of
from ..core.state import Move, State
from ..core.tabletop import FIRST_OWN_KIND
from ..players.features import SEAT as SEAT_AXIS
from ..players.learner import mind as sizes
from ..players.learner.mind import CARD, NUMBER, PLACE, SEAT, Mind
from ..players.learner.position import RANK_0, SUIT, UNKNOWN, WILD
from ..players.learner.strategy import Learner, accessors, dealt, probed, zones_in_view
from ..players.learner.weights import paged
from ..user_rules.moves import arguments_of, bits_of, card_argument, kind_of
from .lessons import Lesson

_TYPES = {"card": CARD, "seat": SEAT, "place": PLACE, "number": NUMBER}
_SMALL_DECK, _MANY_RANKS, _HIGHEST_RANK = 60, 16, 240


def _tell_cards(mind: Mind, game: Game, state: State) -> None:
    assert game.cards
    zones, faces = game.cards.zones, game.cards.faces(state)
    piles = (
        pile for zone in zones for owner in zone.owners(state.players) for pile in zone.slots(state, owner)
    )
    copies = Counter(slot & CARD_BITS for pile in piles for slot in pile)
    if (
        len(zones) > sizes.MOST_ZONES
        or sum(zone.places(state) * len(zone.owners(state.players)) for zone in zones) > sizes.MOST_PLACES
    ):
        raise InputError(
            f"A learner can take in {sizes.MOST_ZONES} zones, with {sizes.MOST_PLACES:,} places in all."
        )
    mind.has_suits, mind.is_small = any(one.suit > 0 for one in faces.values()), copies.total() <= _SMALL_DECK
    mind.is_long = len({face.rank for face in faces.values()}) > _MANY_RANKS
    if not (mind.has_suits or mind.is_long):
        mind.ranks = sum({1 << one.rank for one in faces.values() if 0 <= one.rank < 63 and not one.is_wild})
    mind.orders[:], mind.highest = [UNKNOWN] * KINDS, max(faces, default=0)
    for card, face in faces.items():
        rank = max(min(face.rank, _HIGHEST_RANK), -_HIGHEST_RANK)
        mind.orders[card] = WILD if face.is_wild else RANK_0 + rank + SUIT * (face.suit + 1)
        mind.copies[card], mind.worths[card] = copies[card], rank
        for other in (other for other, one in faces.items() if (one.suit, one.is_wild) == (face.suit, False)):
            add_kind(mind.suits[card], other)
        if copies[card] == 1 and mind.has_suits:
            add_kind(mind.singles, card)
    for deck in game.zones.decks if game.zones else ():
        for card, points in next(iter(deck.numbers.values()), {}).items():
            mind.points[card] = mind.worths[card] = max(min(points, 10**6), -(10**6))


def _kinds(game: Game) -> Iterator[tuple[int, bool, list[tuple[int, ...]]]]:
    """Each kind of move, whether its `card` is one, and its other arguments."""
    zones = zones_in_view(game)
    for kind, names in game.cards.places.items() if game.cards else ():
        numbers = {zone.name: number for number, zone in enumerate(zones)}
        yield kind, False, [(PLACE, field, 0, -1, numbers[one]) for field, one in enumerate(names, 2) if one]
    for hook in game.hooks("move"):
        arguments: list[tuple[int, ...]] = []
        for one in (one for one in arguments_of(hook) if one.name != card_argument(hook)):
            zone = next((at for at, zone in enumerate(zones) if zone.field is one.zone), None)
            kind = NUMBER if one.kind == "place" and zone is None else _TYPES[one.kind]
            arguments.append((kind, *bits_of(hook)[one.name], zone or 0))
        yield kind_of(hook.name), bool(card_argument(hook)), arguments


def _tell_moves(mind: Mind, game: Game) -> None:
    """A built-in game's move that names no place has no arguments, and its own number is its topic."""
    kinds = [*_kinds(game)]
    if len(kinds) >= sizes.MOST_KINDS:
        raise InputError(f"A learner can tell {sizes.MOST_KINDS - 1} kinds of move apart.")
    for number, (kind, has_card, arguments) in enumerate(kinds, 1):
        mind.kind_numbers[kind], told = number, mind.kinds[number]
        told.has_card, told.count = has_card, len(arguments)
        told.arguments[: len(arguments)] = arguments  # type: ignore[assignment]


def kinds_by_name(game: Game) -> dict[str, list[int]]:
    """The kinds of move that go by each name."""
    moves = (Move(kind, 0, 0, 0) for kind in range(FIRST_OWN_KIND))
    calls = {move.kind: call for move in moves if (call := game.narrator.call(move)) != repr(move)}
    calls |= {kind_of(hook.name): hook.name for hook in game.hooks("move")}
    names = {kind: call.partition("(")[0] for kind, call in calls.items()}
    return {name: [kind for kind in names if names[kind] == name] for name in names.values()}


def _tell_habits(mind: Mind, learner: Learner, game: Game) -> None:
    never, always = (learner.values.get(key) for key in ("never", "always"))
    if never and always:
        raise InputError("A learner takes `never` or `always`. Keep one.")
    if name := never or always:
        kinds = kinds_by_name(game)
        for kind in kinds[match_name(str(name), kinds, "move")]:
            mind.is_named[kind], mind.has_habit = True, bool(always)


def _tell_accessors(mind: Mind, game: Game, state: State) -> None:
    """One that would take too many calls is not called, unless its numbers are all seats."""
    bounds, room = list[int](), sizes.MOST_NUMBERS
    for hook in accessors(game.base):
        axes = probed(game, state, hook) or [range(0)] * len(hook.own_arguments)
        is_always = {*hook.own_arguments} <= {SEAT_AXIS}
        calls = state.players ** len(axes) if is_always else prod(map(len, axes))
        is_called = is_always or calls <= min(room, sizes.MOST_NUMBERS // 2)
        room -= calls * is_called
        bounds += (end for axis in axes for end in (0, axis.stop * is_called))
    if room < 0 or len(bounds) > sizes.MOST_NUMBERS:
        raise InputError(
            f"A learner can take in {sizes.MOST_NUMBERS} numbers from a view, and this has more."
        )
    mind.bounds[: len(bounds)] = bounds


_told: dict[object, bytes] = {}
_START, _END = (getattr(Mind, name).offset for name in ("orders", "setting_count"))


def new_mind(learner: Learner, lesson: Lesson) -> Mind:
    game, players, mind = lesson.game, len(lesson.traits), paged(Mind)
    trainings = lesson.weights(learner)
    room: Any = memoryview(mind).cast("B")[_START:_END]  # type: ignore[arg-type]
    if (key := (game, repr(lesson.settings))) not in _told:
        state = dealt(game, lesson.rules, players)
        _tell_moves(mind, game)
        _tell_accessors(mind, game, state)
        if game.cards:
            _tell_cards(mind, game, state)
        _told[key] = bytes(room)
    room[:], sides = _told[key], game.sides(lesson.rules, players)
    mind.sides[:players] = [sum(1 << seat for seat, one in enumerate(sides) if one == own) for own in sides]
    _tell_habits(mind, learner, game)
    mind.course, mind.course_count = address_of(trainings[0].course), len(trainings)
    mind.courses[: len(trainings)] = [address_of(one.course) for one in trainings]
    for number, name in enumerate(trainings[0].about.varied[: sizes.MOST_ZONES]):
        mind.setting_count, mind.settings[number] = number + 1, _number(lesson.rules.get(name, 0))
    return mind


def _number(value: Value) -> int:
    if isinstance(value, int | float):
        return value if isinstance(value, int) else round(100 * value)
    return int.from_bytes(hashlib.sha256(show(value).encode()).digest()[:2])
