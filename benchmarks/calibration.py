"""Whether the chances that `advise` gives come true."""

import random
from pathlib import Path

import numpy as np

from simulator.review.evaluator import Evaluator, MoveBudget
from simulator.review.position_files import position_text, read_position
from simulator.review.story import Story
from simulator.studies.plan import make_plan
from simulator.studies.study import parse_study
from simulator.studies.tables import setup_of

from .measuring import run_sections, show

GAMES = 2000
BANDS = np.linspace(0, 1, 6)


def forecasts(game: str, rules: dict[str, object], games: int) -> np.ndarray:
    """For one turn of each game of good players: the chance given from its position file, and the result."""
    good = {"skipbo": "planner", "santoska": "counter"}[game]
    plan = make_plan(parse_study({"game": game, "rules": rules, "strategies": good, "seed": 7}))
    setup, dice, pairs = setup_of(plan.study.game, plan.tables[0], plan.sources, 7), random.Random(0), []
    evaluator = Evaluator(setup, 1)
    for deal in range(games):
        story = Story(setup, deal, "abcdefgh")
        story.batch.play()
        # Picking among a game's own turns would favour the late turns of short games.
        turns = {(one.state.round, one.state.turn): one for one in reversed(story.decisions)}
        for decision in (one for one in turns.values() if dice.random() < 1 / 60):
            Path("position.toml").write_text(position_text(setup, decision.state))
            state = read_position("position.toml")[1]
            [results] = evaluator.play_out(state, state.seat, [(decision.move,)], MoveBudget(np.inf, 400))
            chance = results[state.seat].win_rate
            pairs.append((chance, setup.game.steps.worth(story.state, decision.state.seat)))
    return np.array(pairs)


def _show(pairs: np.ndarray) -> None:
    bands = np.digitize(pairs[:, 0], BANDS[1:-1])
    for band in np.unique(bands):
        given, won = pairs[bands == band].T
        reach = 1.96 * won.std() / len(won) ** 0.5
        figures = f"given {given.mean():.1%}, won {won.mean():.1%} ±{100 * reach:.1f} of {len(won):,}"
        show(f"{BANDS[band]:.0%} to {BANDS[band + 1]:.0%}", figures)


def skipbo() -> None:
    """Skip-Bo, two players, stock 30"""
    _show(forecasts("skipbo", {}, GAMES))


def santoska() -> None:
    """Santoska, two players, 2×3"""
    _show(forecasts("santoska", {}, GAMES))


if __name__ == "__main__":
    run_sections({"skipbo": skipbo, "santoska": santoska}, __doc__)
