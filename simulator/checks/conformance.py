"""Checks that a game's steps keep the promises on which the engine builds. It knows no game.

Imagined worlds are judged against real random play: their hidden cards must be fair, and possible.
"""

import copy
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler.cache import machine_code
from ..core.game import Game, Rules
from ..core.harness import copy_of
from ..core.hook_files import RuleError
from ..core.options import Value
from ..core.primitives.structs import Address, address_of, call, struct_at
from ..core.state import NOBODY, Move, State
from ..play.batch import Batch, Player, Setup, blank_state
from .sight import differing, fields, hidden_cards, imagined, legal_moves, shown, what_changes
from .trials import differences, in_time, random_player

_MOST_MOVES = 100_000
_POSITIONS = 6  # of each game, at which the costlier checks are made
_NUDGES = tuple(product(Move._fields, (-1, 1)))
_FEW_WORLDS, _MANY_WORLDS = 400, 3000
_LATEST_WORLD = 100  # in moves
_SURPRISE = 28  # chance gives a count this unlikely less than once in e^28 tries
_FAR_MORE = 5
_LEEWAY = 1.5  # what is played says something of what is held, and a world need not follow that


class Nonconforming(RuleError):
    """A game breaks a promise."""


def _require(holds: bool, state: State, what: str) -> None:
    if not holds:
        raise Nonconforming(f"After {state.moves_made} moves, {what}.")


def _check_moves(game: Game, state: State, known: set[Move]) -> None:
    """Tries the moves that were legal at other times, and near misses of those that are now."""
    before, listed = bytes(state), legal_moves(game, state)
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


def _cards(game: Game, state: State) -> Counter[str]:
    faces = (card.face for zone in game.scene(state, 0).zones for one in zone.groups for card in one)
    return Counter(filter(None, faces))  # an empty cell has no face


@cache
def _compiled_imagine(game: Game) -> int:
    state_at, imagine = struct_at(game.state_type), game.steps.imagine

    def entry(address: int) -> int:
        state = state_at(address)
        imagine(state, state.seat, state.key)
        return 1

    return machine_code(entry, f"{game.title}'s resample")


def _compiled_world(game: Game, state: State) -> State:
    call(_compiled_imagine(game), address_of(world := copy_of(state)))
    return world


def _plain_world(game: Game, state: State) -> State:
    return imagined(game, state, state.seat, state.key)


def _check_world(game: Game, state: State, seat: int, key: int) -> None:
    world = imagined(game, state, seat, key)
    odd = (_cards(game, world) - _cards(game, state)) + (_cards(game, state) - _cards(game, world))
    _require(not odd, state, f"resample changes the cards of the game, such as {min(odd, default='')}")
    what = what_changes(game, state, world, seat)
    _require(not what, state, what)
    laid = partial(shown, game, seat=seat, face_down=True)
    zones = ", ".join(differing(*(laid(imagined(game, one, seat, key + 1)) for one in (state, world))))
    _require(not zones, state, f"what resample deals to the {zones} depends on where the hidden cards lay")
    others = (imagined(game, state, seat, key + more) for more in range(1, _FEW_WORLDS))
    is_fair = laid(world) == laid(state) or any(laid(one) != laid(world) for one in others)
    _require(is_fair, state, "resample deals the same cards every time")


def sampled(setup: Setup, deals: range, latest: int, jit: bool) -> Iterator[State]:
    """One from each deal, so that they are independent, after at most `latest` moves."""
    batch, dice, stop = Batch(setup, deals, jit), random.Random(0), 0

    def decide(code: Address, address: Address) -> int:
        return call(code, address) if batch.state.moves_made < stop else 0

    batch.intercept(setup.players[0].strategy, decide)
    for agent in batch.harness.agents:
        agent.bindings[0].is_forgiven = False  # so that giving no move ends the batch
    for deal in deals:
        stop = dice.randint(0, latest)
        batch.rewind(deal)
        batch.harness.end_deal = deal + 1
        batch.play()
        if batch.state.moves_made == stop and not (batch.state.is_over or batch.rules_error):
            yield copy_of(batch.state)


def _surprise(count: int, tries: float, chance: float) -> float:
    """Chernoff's bound, which holds for drawing without replacement too."""
    pairs = ((count, tries * chance), (tries - count, tries * (1 - chance)))
    return sum(found * math.log(found / max(expected, 1e-9)) for found, expected in pairs if found > 0)


def _zone(place: Any) -> str:
    return f"the {place[0]}" if place[1] == NOBODY else f"seat {place[1]}'s {place[0]}"


def _is_even(real: list[list[Any]], place: Any, face: str, found: int) -> bool:
    """Whether an even shuffle of each position's hidden cards could put a card there so often."""
    sizes = [sum(at == place for at, _ in cards) for cards in real]
    pools = ([one for at, one in cards if len(at) == 2] for cards in real)
    expected = sum(
        size * pool.count(face) / len(pool) for size, pool in zip(sizes, pools, strict=True) if size
    )
    return _surprise(found, sum(sizes), expected / max(sum(sizes), 1)) < _SURPRISE


def _unfair(real: list[list[Any]], dealt: list[list[Any]]) -> str:
    """A count must be like that of real play, or else like that of an even shuffle."""
    ours, theirs = Counter(chain(*real)), Counter(chain(*dealt))
    for place, face in ours + theirs:
        true, found = ours[place, face], theirs[place, face]
        is_far = max(true, found) > _LEEWAY * min(true, found)
        if (
            is_far
            and _surprise(found, true + found, 0.5) > _SURPRISE / 2
            and not _is_even(real, place, face, found)
        ):
            return f"resample deals {face} to {_zone(place)} too {'often' if found > true else 'seldom'}"
    return ""


def _unheard_of(real: NDArray[np.bool_], dealt: NDArray[np.bool_]) -> int | None:
    """A card, if far more worlds than real positions hold one that no other real position does.

    Each row is a position, and each column a card.
    """
    is_new = real.sum(0) == real
    true, found = (int((one & is_new).any(1).sum()) for one in (real, dealt))
    is_clear = found > _FAR_MORE * true and _surprise(found, true + found, 0.5) > _SURPRISE
    return int((dealt & is_new).sum(0).argmax()) if is_clear else None


def _impossible(real: list[list[Any]], dealt: list[list[Any]], known: dict[str, Any]) -> str:
    """Cards that often lie in a zone of a world, but never really do, while a field has some value."""
    cards = {card for one in (*real, *dealt) for card in one if len(card[0]) == 2}
    for zone in sorted({zone for zone, _ in cards}) if known else ():
        own = sorted(card for card in cards if card[0] == zone)
        ours, theirs = (
            np.array([[card in one for card in own] for one in map(set, some)]) for some in (real, dealt)
        )
        for name, values in known.items():
            for cell in np.ndindex(values.shape[1:]):
                column = values[:, *cell]
                for value in np.unique(column):
                    if (card := _unheard_of(ours[column == value], theirs[column == value])) is not None:
                        return (
                            f"resample deals impossible cards: {own[card][1]} to {_zone(zone)} while "
                            f"{name}{[*cell] or ''} is {value}, which real play never does"
                        )
    return ""


def why_unfair(game: Game, states: Iterator[State], imagine: Callable[[State], State]) -> str:
    """`imagine` gives a world for the seat to move."""
    real, dealt, seats, rows, secret, opening = [], [], [], [], set[str](), None
    for state in states:
        world = imagine(state)
        real.append([*hidden_cards(game, state, state.seat)])
        dealt.append([*hidden_cards(game, world, state.seat)])
        seats.append(state.seat)
        rows.append({name: one.copy() for name, one in fields(game, state).items()})
        secret.update(differing(rows[-1], fields(game, world)))
        if not state.moves_made:  # a deck that has been dealt out is no longer played with, but still tells
            secret.update(differing(rows[-1], opening := opening or rows[-1]))
    names = [name for row in rows[:1] for name in row if name not in secret]
    known = {name: np.array([row[name] for row in rows]) for name in names}
    of_seats = (
        [[one for one, at in zip(some, seats, strict=True) if at == seat] for some in (real, dealt)]
        for seat in {*seats}
    )
    return _impossible(real, dealt, known) or max((_unfair(*some) for some in of_seats), default="")


def _check_fairness(setup: Setup, walked: list[State], jit: bool, is_brief: bool) -> None:
    game, first_round = setup.game, [state for state in walked[:_LATEST_WORLD] if not state.round]
    is_trusted = game.files and not game.hooks("resample")  # the engine deals, if anyone does
    if not is_trusted and any(any(hidden_cards(game, state, state.seat)) for state in first_round):
        deals = range(_MANY_WORLDS if game.file and not is_brief else _FEW_WORLDS)
        states = sampled(setup, deals, len(first_round), jit)
        some = states if jit else in_time(states, _FEW_WORLDS, share=50)
        if why := why_unfair(game, some, partial(_compiled_world if jit else _plain_world, game)):
            raise Nonconforming(f"{why}.")


def _walk(game: Game, state: State, dice: random.Random, enough: float) -> list[tuple[State, Move]]:
    """Plays at random to the end, or for `enough` moves, and gives each position with its move."""
    walked: list[tuple[State, Move]] = []
    while not state.is_over and len(walked) < enough:
        _require(len(walked) < _MOST_MOVES, state, "the game has not ended")
        _require(game.steps.move_count(state) > 0, state, "no move is listed")
        walked.append((copy.copy(state), dice.choice(legal_moves(game, state))))
        game.steps.step(state, walked[-1][1])
    return walked


def _check_game(game: Game, state: State, dice: random.Random, jit: bool, enough: float) -> list[State]:
    """Gives the positions that it has played through."""
    walked = _walk(game, state, dice, enough)
    positions = [
        (number, copy_of(walked[number][0])) for number in range(0, len(walked), len(walked) // 40 + 1)
    ]
    known = {move for _, position in positions for move in legal_moves(game, position)}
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
    is_alike = not jit or bytes(_compiled_world(game, middle)) == bytes(_plain_world(game, middle))
    _require(is_alike, middle, "compiled, resample differs from its Python")
    return [position for position, _ in walked]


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
        walked = _check_game(game, state, random.Random(deal), jit, enough)
        all_ended &= state.is_over
    _check_fairness(setup, walked, jit, is_brief=enough < math.inf)
    if jit and all_ended:
        _check_compiled(setup, range(deals))
