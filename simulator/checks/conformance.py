"""Checks that a game's steps keep the promises on which the engine builds. It knows no game."""

import contextlib
import copy
import inspect
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ..compiler.cache import machine_code
from ..core.description import Rules
from ..core.game import Game
from ..core.harness import copy_of
from ..core.hook_files import RuleError
from ..core.moves import Move
from ..core.options import Value
from ..core.primitives.structs import address_of, call, struct_at
from ..core.scene import Layout
from ..core.state import State
from ..play.batch import Batch, Player, Setup, blank_state
from .trials import differences, random_player

_MOST_MOVES = 100_000
_POSITIONS = 6  # of each game, at which the costlier checks are made
_NUDGES = tuple(product(Move._fields, (-1, 1)))
_WORLDS = 150
_SURPRISE = 25  # a fair deal gives a count this unlikely less than once in e^25 tries


class Nonconforming(RuleError):
    """A game breaks a promise."""


def _require(holds: bool, state: State, what: str) -> None:
    if not holds:
        raise Nonconforming(f"After {state.moves_made} moves, {what}.")


def _moves(game: Game, state: State) -> list[Move]:
    return [game.steps.move_at(state, number) for number in range(game.steps.move_count(state))]


def _check_moves(game: Game, state: State, known: set[Move]) -> None:
    """Tries the moves that were legal at other times, and near misses of those that are now."""
    before, listed = bytes(state), _moves(game, state)
    _require(0 < len(listed) == len({*listed}), state, "no move is listed, or one is listed twice")
    near = {move._replace(**{name: getattr(move, name) + by}) for move in listed for name, by in _NUDGES}
    # A field that a kind of move has no use for may be ignored.
    used = {(move.kind, at) for move in known for at in range(4) if move[at]}
    for move in known | {
        move for move in near if all((move.kind, at) in used or not move[at] for at in range(1, 4))
    }:
        agrees = (move in listed) != bool(game.steps.fault_of(state, move))
        _require(agrees, state, f"the list of moves and is_legal disagree on {game.narrator.call(move)}")
    _require(bytes(state) == before, state, "listing the legal moves changes the state")


def _readings(game: Game, state: State) -> Iterator[Any]:
    """All that the view says when asked with small numbers."""
    view = game.view_type(state)
    for name, member in inspect.getmembers(game.view_type):
        if isinstance(member, property) and isinstance(
            getattr(view, name), int | float | tuple | np.generic | np.ndarray
        ):
            yield name, repr(getattr(view, name))
        elif inspect.isfunction(member) and not name.startswith("_") and name != "is_legal":
            count = sum(one.default is one.empty for one in inspect.signature(member).parameters.values()) - 1
            for arguments in product(range(16 if count < 3 else 5), repeat=count):
                with contextlib.suppress(IndexError):
                    yield name, arguments, repr(member(view, *arguments))


def _seen(game: Game, state: State, seat: int) -> Any:
    zones, facts = game.scene(state, seat)
    shown = [[[card if card.up else None for card in one] for one in zone.groups] for zone in zones]
    return facts, shown, [zone._replace(groups=[]) for zone in zones]


def _cards(game: Game, state: State) -> Counter[str]:
    faces = (card.face for zone in game.scene(state, 0).zones for one in zone.groups for card in one)
    return Counter(filter(None, faces))  # an empty cell has no face


def _hidden(game: Game, state: State, seat: int) -> Iterator[tuple[Any, str]]:
    """Each face-down card, once under its zone and, unless that has no order, once under its own place."""
    for zone in game.scene(state, seat).zones:
        for group, cards in enumerate(zone.groups):
            for place, card in ((place, card) for place, card in enumerate(cards) if not card.up):
                yield (zone.name, zone.owner), card.face
                if zone.layout is not Layout.HAND:
                    yield (zone.name, zone.owner, group, place), card.face


def _imagined(game: Game, state: State, seat: int, key: int) -> State:
    world = copy_of(state)
    game.steps.imagine(world, seat, key)
    return world


@cache
def _compiled_imagine(game: Game) -> int:
    state_at, imagine = struct_at(game.state_type), game.steps.imagine

    def entry(address: int) -> int:
        state = state_at(address)
        imagine(state, state.seat, state.key)
        return 1

    return machine_code(entry, game, "imagine", f"{game.title}'s resample")


def _check_world(game: Game, state: State, seat: int, key: int) -> None:
    world = _imagined(game, state, seat, key)
    _require(_cards(game, world) == _cards(game, state), state, "resample changes the cards of the game")
    _require(_seen(game, world, seat) == _seen(game, state, seat), state, "resample changes what a seat sees")
    if seat == state.seat:
        changed = {reading[0] for reading in {*_readings(game, world)} ^ {*_readings(game, state)}}
        _require(not changed, state, f"resample changes the view's {', '.join(sorted(changed))}")
        _require(_moves(game, world) == _moves(game, state), state, "resample changes the legal moves")
    again = (game.scene(_imagined(game, one, seat, key + 1), seat) for one in (state, world))
    _require(next(again) == next(again), state, "what resample deals depends on where the hidden cards lay")


def _check_compiled_world(game: Game, state: State) -> None:
    compiled = copy_of(state)
    call(_compiled_imagine(game), address_of(compiled))
    plain = _imagined(game, state, state.seat, state.key)
    _require(bytes(compiled) == bytes(plain), state, "compiled, resample differs from its Python")


def _surprise(count: int, tries: int, chance: float) -> float:
    """Chernoff's bound, which holds for drawing without replacement too."""
    pairs = ((count, tries * chance), (tries - count, tries * (1 - chance)))
    return sum(found * math.log(found / expected) for found, expected in pairs if found)


def _check_fairness(game: Game, state: State, seat: int) -> None:
    real = list(_hidden(game, state, seat))
    sizes = Counter(place for place, _ in real)
    pool = Counter(face for place, face in real if len(place) == 2)
    dealt = Counter(
        one for key in range(_WORLDS) for one in _hidden(game, _imagined(game, state, seat, key), seat)
    )
    for place, face in product(sizes, pool):
        surprise = _surprise(dealt[place, face], _WORLDS * sizes[place], pool[face] / pool.total())
        _require(
            surprise < _SURPRISE, state, f"resample deals {face} to the {place[0]} too often or too seldom"
        )


def _walk(game: Game, state: State, dice: random.Random, enough: float) -> list[tuple[State, Move]]:
    """Plays at random to the end, or for `enough` moves, and gives each position with its move."""
    walked: list[tuple[State, Move]] = []
    while not state.is_over and len(walked) < enough:
        _require(len(walked) < _MOST_MOVES, state, "the game has not ended")
        _require(game.steps.move_count(state) > 0, state, "no move is listed")
        walked.append((copy.copy(state), dice.choice(_moves(game, state))))
        game.steps.step(state, walked[-1][1])
    return walked


def _check_game(game: Game, state: State, dice: random.Random, jit: bool, enough: float) -> None:
    walked = _walk(game, state, dice, enough)
    positions = [
        (number, copy_of(walked[number][0])) for number in range(0, len(walked), len(walked) // 40 + 1)
    ]
    known = {move for _, position in positions for move in _moves(game, position)}
    for _, position in positions:
        _check_moves(game, position, known)
        _require(
            _cards(game, position) == _cards(game, positions[0][1]),
            position,
            "the scene shows other cards than at the start: one is lost, or has been made",
        )
    for number, position in dice.sample(positions, min(_POSITIONS, len(positions))):
        for seat in (position.seat, (position.seat + 1) % position.players):
            _check_world(game, position, seat, dice.getrandbits(60))
        twin = copy_of(position)
        for _, move in walked[number:]:
            game.steps.step(twin, move)
        _require(bytes(twin) == bytes(state), position, "a copy plays on differently")
    _, middle = positions[len(positions) // 2]
    _check_fairness(game, middle, middle.seat)
    if jit:
        _check_compiled_world(game, middle)


def _check_compiled(setup: Setup, deals: range) -> None:
    compiled, plain = Batch(setup, deals), Batch(setup, deals, jit=False)
    _require(compiled.play(), compiled.state, "the compiled game raises, or refuses a move that it listed")
    setup.game.kernel(address_of(plain.state))
    differs = differences(compiled.columns(), plain.columns()) or bytes(compiled.state) != bytes(plain.state)
    _require(not differs, plain.state, "the compiled game differs from its Python")


def conform(
    game: Game,
    rules: Rules,
    traits: Sequence[Mapping[str, Value]],
    deals: int = 1,
    jit: bool = True,
    enough: float = math.inf,
) -> None:
    """Plays at one table, with a seat for each of `traits`. Raises `Nonconforming` at the first fault.

    A game of over `enough` moves is checked only that far, and is not compared with its compiled self.
    """
    players = tuple(Player(f"seat {seat}", random_player(game), given) for seat, given in enumerate(traits))
    setup, all_ended = Setup(game, rules, players, (tuple(range(len(players))),), seed=0), True
    for deal in range(deals):
        state = blank_state(setup)
        game.steps.begin(state, deal)
        _check_game(game, state, random.Random(deal), jit, enough)
        all_ended &= state.is_over
    if jit and all_ended:
        _check_compiled(setup, range(deals))
