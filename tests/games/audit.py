"""Has a referee follow a kernel's game, and checks the view and `greedy` against it at each decision."""

import random
from collections import deque
from types import SimpleNamespace

from simulator.core.steps import CHOSEN

from .accessors import ABOUT_MOVES, accessors, domains, legal_moves, read
from .santoska import truth as santoska_truth
from .santoska import yardstick as santoska_yardstick
from .santoska.referee import SantoskaReferee
from .skipbo import truth as skipbo_truth
from .skipbo import yardstick as skipbo_yardstick
from .skipbo.referee import SkipBoReferee

KITS = {
    "skipbo": SimpleNamespace(referee=SkipBoReferee, truth=skipbo_truth, greedy=skipbo_yardstick.greedy_move),
    "santoska": SimpleNamespace(
        referee=SantoskaReferee, truth=santoska_truth, greedy=santoska_yardstick.greedy_move
    ),
}


class _Probe:
    """What the view said at one decision: the legal moves and, now and then, a sample of everything."""

    def __init__(self, view, truth, dice, thorough):
        self.listed, self.allowed, self.readings = legal_moves(view), None, {}
        if dice.random() < thorough:
            self.allowed = {move for move in truth.candidates(view) if view.is_legal(move)}
            values = truth.arguments(view)
            for name, parameters in accessors(type(view)).items():
                for _ in range(0 if name in ABOUT_MOVES else 1 + len(parameters or ())):
                    arguments = tuple(map(dice.choice, domains(name, parameters, values)))
                    self.readings[name, arguments] = read(view, name, arguments)

    def check(self, referee, truth):
        facts = truth.Truth(referee)
        legal = {facts.api_move(move) for move in referee.legal_moves()}
        assert sorted(self.listed) == sorted(legal)
        assert self.allowed is None or self.allowed == legal, self.allowed ^ legal
        for (name, arguments), reading in self.readings.items():
            assert hasattr(facts, name), f"say what view.{name} should give in {truth.__name__}"
            expected = getattr(facts, name)(*arguments)
            assert truth.plain(reading, expected) == expected, (
                f"view.{name}{arguments}: {reading} != {expected}"
            )


def audit(table, deal=0, jit=True, thorough=0.1):
    """Returns the rarer things that happened in the game."""
    kit, dice, probes = KITS[table.game_name], random.Random(deal), deque()

    def watch(notice, state):
        if notice == CHOSEN:
            probes.append(_Probe(table.game.view_type(state), kit.truth, dice, thorough))

    def before_move(referee, move, slip):
        probes.popleft().check(referee, kit.truth)
        if table.seats[referee.seat] == "greedy" and not slip:
            assert move == kit.greedy(referee), f"greedy should play {kit.greedy(referee)}, not {move}"

    events, row = table.record(deal, jit, watch)
    referee = kit.referee(table.rules, table.all_traits, events, before_move)
    assert referee.judge() == row
    assert not probes
    return referee.met
