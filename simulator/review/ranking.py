"""The moves of a position that really differ, and the chance of winning after each."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..core.game import Game
from ..core.moves import Move
from ..core.scene import Layout, Zone
from ..core.state import State
from ..core.steps import digest_of_bytes
from .evaluator import Effort, Evaluator, Line
from .figures import gain
from .rollouts import END_ROUND, WIN


@dataclass
class Candidate:
    line: Line  # its move, and any sure way on from that
    wins: NDArray[np.float64]  # in each world
    wins_this_turn: bool
    alike: list[Move] = field(default_factory=list)


def _unordered(zone: Zone) -> Hashable:
    groups = [tuple(group) for group in zone.groups]
    if zone.layout is Layout.STACKS:
        return zone.name, tuple(sorted((len(group), group[-1:]) for group in groups))
    if zone.layout in (Layout.HAND, Layout.HEAP):
        groups = [tuple(sorted(group)) for group in groups]
    return zone.name, zone.marked, tuple(sorted(groups) if zone.layout is Layout.FANS else groups)


def _outcome(game: Game, state: State, seat: int) -> Hashable:
    """Equal for positions that differ only in the order of piles. A user's scene may not show all."""
    if game.file:
        return state.seat, state.turn, digest_of_bytes(state)
    zones, facts = game.scene(state, seat)
    return state.seat, state.turn, state.is_over, tuple(facts), tuple(map(_unordered, zones))


def distinct_moves(evaluator: Evaluator, state: State) -> list[list[Move]]:
    """The legal moves, with those that lead to the same table together."""
    groups: dict[Hashable, list[Move]] = {}
    for move in evaluator.legal_moves(state):
        outcomes = (
            _outcome(evaluator.game, evaluator.after(state, move, luck), state.seat) for luck in (0, 1)
        )
        groups.setdefault(tuple(outcomes), []).append(move)
    return [*groups.values()]


def _folded(groups: Sequence[Sequence[Move]], found: dict[Move, Candidate]) -> list[Candidate]:
    kept = []
    for first, *others in groups:
        kept.append(found[first])
        for move in others:
            apart = gain(found[move].wins, found[first].wins, len(found)) if move in found else None
            if apart and not apart.low < 0 < apart.high:
                kept.append(found[move])
            else:
                found[first].alike.append(move)
    return kept


def weigh(
    evaluator: Evaluator, state: State, effort: Effort, searches: bool = True
) -> tuple[list[Candidate], bool]:
    """The best first. Also whether the search for a win within the turn was whole."""
    groups = distinct_moves(evaluator, state)
    # A rule file may tell piles apart, so under one it takes the games to show that two moves are alike.
    moves = [move for group in groups for move in (group if evaluator.game.files else group[:1])]
    winning, is_whole = evaluator.sure_lines(state, moves * searches, WIN)
    ending, _ = evaluator.sure_lines(
        state, [move for move in moves * searches if move not in winning], END_ROUND
    )
    lines = [*(winning.get(move, (move,)) for move in moves), *(one for one in ending.values() if one[1:])]
    found: dict[Move, Candidate] = {}
    for line, wins in zip(lines, evaluator.wins(state, state.seat, lines, effort).T[state.seat], strict=True):
        if line[0] not in found or gain(wins, found[line[0]].wins).low > 0:
            is_win = line[0] in winning and bool(wins.all()) and evaluator.after_line(state, line).is_over
            found[line[0]] = Candidate(line, wins, is_win)
    candidates = _folded(groups, found)
    candidates.sort(key=lambda one: (-one.wins.mean(), not one.wins_this_turn, len(one.line)))
    return candidates, is_whole
