"""The learner's features and its network, as plain Python."""

import ctypes
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from simulator.core.harness import forget_moves
from simulator.core.primitives.structs import address_of, call
from simulator.play.batch import Batch, Player
from simulator.players.learner import network, position
from simulator.players.learner.mind import BUCKETS, CACHE_LINE, FIRST_FREE, MIXING, WIDE
from simulator.players.learner.strategy import with_weights
from simulator.players.learner.weights import Schooled, Weights
from tests.games.tables import EXAMPLES, Table

ROWS = 4000
TABLES = {
    "skipbo": Table("skipbo", ["random"] * 3, {"stock": 3}),
    "santoska": Table("santoska", ["random"] * 2, {"fixed_rounds": 1}),
    "love_letter": Table(EXAMPLES / "games/love_letter.py", ["random"] * 3),
    "hearts": Table(EXAMPLES / "games/hearts.py", ["random"] * 4, {"deals": 1}),
    "nimmt": Table(EXAMPLES / "games/nimmt.py", ["random"] * 3),
    "plain golf": Table(EXAMPLES.parent / "tests/product/secret_games/golf.py", ["random"] * 2),
}


def watch_decisions(table, look, count):
    """Seats a learner with random weights, and gives `look` its batch, weights, mind and a way to decide."""
    weights, dice = Weights(Schooled("", "", [], [])), np.random.default_rng(0)
    weights.rows[WIDE:ROWS] = dice.uniform(-0.2, 0.2, weights.rows[WIDE:ROWS].shape)
    weights.course.rows[:] = dice.integers(FIRST_FREE, ROWS - WIDE, BUCKETS).tolist()
    learner, setup = with_weights(table.game, weights), table.setup
    players = tuple(Player(one.label, learner, one.traits) for one in setup.players)
    batch, looked = Batch(replace(setup, players=players), range(1000), jit=False), []

    def decide(code, address):
        mind = batch.seats.minds[learner.key]
        before, answer = mind.decisions, call(code, address)
        if mind.decisions > before and batch.state.moves_made % 3 == 2:
            looked.append(look(batch, weights, mind, lambda: call(code, address)))
        return answer and len(looked) < count

    batch.intercept(learner, decide)
    batch.play()
    assert len(looked) == count, batch.error or batch.rules_error
    return looked


@pytest.mark.parametrize("name", TABLES)
def test_what_its_seat_cannot_know_changes_no_feature(name):
    def look(batch, weights, mind, decide):
        state, seen = batch.state, mind.features[: mind.feature_count]
        real = bytes(state)
        cards = batch.setup.game.scene(state, 0).zones
        batch.setup.game.steps.imagine(state, state.seat, state.moves_made)
        is_changed = batch.setup.game.scene(state, 0).zones != cards
        decide()
        assert mind.features[: mind.feature_count] == seen
        ctypes.memmove(address_of(state), real, len(real))
        forget_moves(batch.harness)
        return is_changed

    assert sum(watch_decisions(TABLES[name], look, 12)) > 8


def test_a_minds_rows_start_lines_of_the_cache():
    mind = watch_decisions(TABLES["skipbo"], lambda batch, weights, mind, decide: mind, 3)[0]
    for rows in (mind.sums, mind.pulls, mind.gradient, mind.steps[0], mind.steps[1]):
        assert address_of(rows) % CACHE_LINE == 0


def test_what_a_card_would_gain_in_a_grid_is_the_fall_in_its_sum():
    def plain_sum(mind, cards):
        around = np.pad(cards, 1)
        sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
        return sum(mind.worths[card] for card in cards[(cards != np.array(sides)).all(axis=0)])

    def look(batch, weights, mind, decide):
        zone = next(zone for zone in mind.zones if zone.style == position.GRID)
        cards = np.array([place.top for place in mind.places[zone.first : zone.first + zone.places]])
        cards, gains = cards.reshape(-1, zone.columns), set()
        assert zone.sums[0] == plain_sum(mind, cards)
        for cell, card in product(range(zone.places), {*cards.ravel().tolist()} - {0}):
            changed, pairs = cards.copy(), position.equal_neighbours(mind, zone, 0, cell, card)
            changed.flat[cell] = card
            gains.add(gain := position.grid_gain(mind, zone, 0, cell, card, pairs))
            assert gain == zone.sums[0] - plain_sum(mind, changed)
        return len(gains)

    assert min(watch_decisions(TABLES["santoska"], look, 25)) > 2


def test_the_gradient_is_that_of_the_networks_own_output():
    surprise, value_pull, daring = 0.7, -0.4, 0.3

    def look(batch, weights, mind, decide):
        step, weights.course.daring = mind.steps[0], daring
        chosen = step.chosen

        def aim():
            network.appraise(mind, step)
            network.score(mind, step)
            scores = np.array([one.score for one in mind.choices[: step.end_choice]])
            logs = scores - np.log(np.exp(scores).sum())
            return surprise * logs[chosen] - daring * np.exp(logs) @ logs + value_pull * step.value

        aim()
        gradient, step.chosen = np.asarray(mind.gradient).reshape(weights.rows.shape), chosen
        gradient[:] = 0
        network.learn_from(mind, step, surprise, value_pull)
        for rows in (slice(MIXING, FIRST_FREE), slice(FIRST_FREE, ROWS)):
            nudge, aims = 1e-5 * np.sign(gradient[rows]), []
            for times in (1, -2):
                weights.rows[rows] += times * nudge
                aims.append(aim())
            weights.rows[rows] += nudge
            assert (aims[0] - aims[1]) / 2 == pytest.approx((gradient[rows] * nudge).sum(), rel=0.03)

    watch_decisions(TABLES["skipbo"], look, 2)
