"""What to play now: the moves that really differ, what each is worth, and that in words."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..checks.rules import compare_rules
from ..checks.strategies import compare_strategies
from ..core.errors import InputError
from ..core.game import PAYOFF, Game
from ..core.harness import MAX_MOVES
from ..core.options import SLIP, Option
from ..core.scene import Layout, Zone
from ..core.state import Move, State
from ..core.steps import digest_of_bytes
from ..play import drawing
from ..play.batch import Setup
from ..studies.specs import Specs
from ..system.execution import Execution
from .evaluator import Evaluator, Line, MoveBudget, with_good_players
from .position_files import read_position
from .results import DRAWS_COUNT, TABLES_CHANCE, Results
from .rollouts import END_ROUND, WIN

USUAL_BUDGET = MoveBudget(35_000_000)
PRECISION = Option("precision", 1.0, "", 0.05, 50)
_SHARE_OF_A_LATER_MOVE = 1 / 10
_WORLDS_TO_SEE_A_NEW_CARD = 8
_LONGEST_LINE = 30
_ENOUGH_GAMES = 200  # for each move. With fewer, a quicker player's chances say more than a stronger one's


@dataclass(frozen=True)
class RatedMove:
    move: str  # the call that makes it
    text: str
    win_rate: float | None  # with a draw as an equal share of a win. None where there is a payoff
    low: float  # of that, or of the payoff
    high: float
    too_close: bool  # to tell from the best
    wins_this_turn: bool
    same_as: list[str]  # the calls of equivalent moves
    draw_rate: float
    payoff: float | None


@dataclass(frozen=True)
class Advice:
    """The chance of winning after each move, or the payoff to expect, the best first."""

    moves: list[RatedMove]
    line: list[dict[str, str]]  # the `move` and `text` of each, for as long as the cards are known
    assumed: list[str]  # who plays on in each seat
    games: int  # for each move
    verdict: list[str]
    table: list[str]  # the position, drawn
    measure: str  # what the moves are judged by

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        unused = ("table", "win_rate" if self.measure == PAYOFF else PAYOFF)
        return asdict(self, dict_factory=lambda pairs: dict(one for one in pairs if one[0] not in unused))


@dataclass
class _Candidate:
    line: Line  # its move, and any sure way on from that
    results: Results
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


def _distinct_moves(evaluator: Evaluator, state: State) -> list[list[Move]]:
    """The legal moves, with those that lead to the same table together."""
    groups: dict[Hashable, list[Move]] = {}
    for move in evaluator.legal_moves(state):
        afters = (evaluator.after(state, move, luck=luck) for luck in (0, 1))
        groups.setdefault(tuple(_outcome(evaluator.game, one, state.seat) for one in afters), []).append(move)
    return [*groups.values()]


def _folded(groups: Sequence[Sequence[Move]], found: dict[Move, _Candidate]) -> list[_Candidate]:
    kept = []
    for first, *others in groups:
        kept.append(found[first])
        for move in others:
            if (
                move in found
                and found[move].results.gain_on(found[first].results, len(found)).excludes_zero()
            ):
                kept.append(found[move])
            else:
                found[first].alike.append(move)
    return kept


def _ranked(
    evaluator: Evaluator, state: State, budget: MoveBudget, searches: bool = True
) -> tuple[list[_Candidate], bool]:
    """The best first. Also whether the search for a win within the turn was whole."""
    groups = _distinct_moves(evaluator, state)
    # A rule file may tell piles apart, so under one it takes the games to show that two moves are alike.
    moves = [move for group in groups for move in (group if evaluator.game.files else group[:1])]
    searched = moves if searches else []
    winning, is_whole = evaluator.sure_lines(state, searched, WIN)
    ending, _ = evaluator.sure_lines(state, [move for move in searched if move not in winning], END_ROUND)
    lines = [*(winning.get(move, (move,)) for move in moves), *(one for one in ending.values() if one[1:])]
    del lines[MAX_MOVES:]
    found: dict[Move, _Candidate] = {}
    for line, by_seat in zip(lines, evaluator.play_out(state, state.seat, lines, budget), strict=True):
        own = by_seat[state.seat]
        if line[0] not in found or own.gain_on(found[line[0]].results).low > 0:
            is_sure = line[0] in winning and bool(own.worths.all()) and not own.draw_rate
            found[line[0]] = _Candidate(line, own, is_sure and evaluator.after(state, *line).is_over)
    candidates = _folded(groups, found)
    candidates.sort(key=lambda one: (-one.results.worths.mean(), not one.wins_this_turn, len(one.line)))
    return candidates, is_whole


def _shows_a_new_card(evaluator: Evaluator, state: State, move: Move) -> bool:
    afters = (evaluator.after(state, move, luck=luck) for luck in range(_WORLDS_TO_SEE_A_NEW_CARD))
    return len({tuple(drawing.position(evaluator.game, after)) for after in afters}) > 1


def _next_move(evaluator: Evaluator, state: State, budget: MoveBudget) -> Move:
    """The assumed player's, unless another is shown to be better. Any sure way on was found at the start."""
    usual, (candidates, _) = evaluator.assumed_move(state), _ranked(evaluator, state, budget, searches=False)
    best, own = candidates[0], next(one for one in candidates if usual in (one.line[0], *one.alike))
    return best.line[0] if best.results.gain_on(own.results, len(candidates)).low > 0 else usual


def _best_line(
    evaluator: Evaluator, state: State, best: _Candidate, budget: MoveBudget
) -> tuple[list[dict[str, str]], bool]:
    """And whether the turn goes on after it."""
    line, waiting = [], best.line
    later = MoveBudget(_SHARE_OF_A_LATER_MOVE * min(budget.moves, USUAL_BUDGET.moves), 4000, seconds=2)
    while True:
        move, waiting = waiting[0], waiting[1:]
        line.append(evaluator.proposal(state, move))
        after = evaluator.after(state, move)
        if after.is_over or (after.round, after.turn, after.seat) != (state.round, state.turn, state.seat):
            return line, False
        if not waiting and (len(line) >= _LONGEST_LINE or _shows_a_new_card(evaluator, state, move)):
            return line, True
        state, waiting = after, waiting or (_next_move(evaluator, after, later),)


def _verdict(
    choices: list[RatedMove], results: list[Results], steps: list[str], goes_on: bool, measure: str
) -> Iterator[str]:
    best, close, games = choices[0], [one for one in choices[1:] if one.too_close], len(results[0].worths)
    line = ", then ".join(steps) + (", and then see what turns up" if goes_on else "")
    if best.wins_this_turn:
        yield f"You can win in this turn: {line}."
        return
    who, verb = ("The table", "wins") if measure == TABLES_CHANCE else ("You", "win")
    odds = f"{'expect a payoff of' if measure == PAYOFF else verb} {results[0].words(' of games', 0.999)}"
    if len(choices) == 1:
        yield f"There is really only one move: {best.text}. {who} then {odds}."
    elif len(close) == len(choices) - 1 and (best.win_rate == 0 or choices[-1].win_rate == 1):
        share = "all" if best.win_rate else "none"
        yield f"Whatever you play, {who.lower()} won {share} of {games:,} games from here."
    elif best.win_rate == 1:
        yield f"{who} won all of {games:,} games after this: {line}."
        return
    elif close:
        rivals = f"“{close[0].text}”" if len(close) == 1 else f"{len(close)} other moves"
        yield f"It is too close to call between “{best.text}” and {rivals}. {who} {odds}."
    else:
        second = results[1].words()
        yield f"The best move is to {best.text}. {who} then {odds}, and {second} after the next best."
    if steps[1:]:
        yield f"{'One good' if close else 'The best'} line: {line}."
    if measure != PAYOFF and any(one.draw_rate for one in choices):
        yield DRAWS_COUNT


def advice_on(evaluator: Evaluator, state: State, budget: MoveBudget = USUAL_BUDGET) -> Advice:
    """For the seat to move, and only from what it knows."""
    candidates, is_whole = _ranked(evaluator, state, budget)
    best, results, pairs = candidates[0], [one.results for one in candidates], math.comb(len(candidates), 2)
    choices, games, measure = [], len(best.results.worths), evaluator.measure
    for one in candidates:
        move, text = evaluator.proposal(state, one.line[0]).values()
        mean, alike = one.results.mean, [*map(evaluator.game.narrator.call, one.alike)]
        too_close = one is not best and best.results.gain_on(one.results, pairs).low <= 0
        win_rate, payoff = (None, mean.value) if measure == PAYOFF else (mean.value, None)
        figures = win_rate, mean.low, mean.high, too_close, one.wins_this_turn
        choices.append(RatedMove(move, text, *figures, alike, one.results.draw_rate, payoff))
    line, goes_on = _best_line(evaluator, state, best, budget)
    verdict = [*_verdict(choices, results, [step["text"] for step in line], goes_on, measure)]
    if not (is_whole or best.wins_this_turn):
        verdict.append(
            "This turn has too many lines to try them all, so a win within it may have been missed."
        )
    verdict.append(
        f"This assumes that from then on {evaluator.assumption}, over {games:,} deals of the unseen cards."
    )
    table = drawing.position(evaluator.game, state)
    return Advice(choices, line, evaluator.labels, games, verdict, table, measure)


def strongest_evaluator(setup: Setup, state: State, budget: MoveBudget, jobs: int | None = None) -> Evaluator:
    """With the strongest players who can play enough games from this position with that budget."""
    best = Evaluator(with_good_players(setup, math.inf), jobs)
    needed = _ENOUGH_GAMES * len(_distinct_moves(best, state)) * best.game_cost(state)
    return best if needed <= budget.moves else Evaluator(with_good_players(setup), jobs)


def advise(
    position: str | Path,
    strategies: Specs | None = None,
    *,
    precision: float | str | None = None,
    seed: int | str | None = None,
    jobs: int | str | None = None,
) -> Advice:
    """What each move of a position file is worth. `strategies` play on, from your seat."""
    budget, threads = USUAL_BUDGET, Execution(jobs).jobs
    if precision is not None:
        games = math.ceil((98 / float(str(PRECISION.parse(precision)))) ** 2)  # enough for an even chance
        budget = replace(budget, moves=math.inf, most_worlds=games, seconds=math.inf)
    setup, state = read_position(position, strategies, seed)
    for player in (one for one in setup.players if one.traits.get(SLIP.name)):
        raise InputError(f"{player.label} has a slip, but the players who play on never slip.")
    compare_rules(setup)
    if strategies:
        compare_strategies(setup)
        return advice_on(Evaluator(setup, threads, state.seat), state, budget)
    return advice_on(strongest_evaluator(setup, state, USUAL_BUDGET, threads), state, budget)
