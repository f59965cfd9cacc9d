"""What the log keeps of a user's game is what happened in it."""

import pytest

from .commands import games, write

RACE = """
    from simulator.kit import Game, Options, State, option

    class Rules(Options):
        gap: float = option(1.0, 0, 1e10, "How far the winner stands ahead")

    game = Game("Race", State, Rules, players=(3, 3))

    @game.after_deal
    def choose_first(table, rng):
        table.set_next(rng.below(3))

    @game.move
    def go(table):
        table.win(table.me)

    @game.offer
    def moves(table):
        table.offer(go())

    @game.standing
    def ahead(table, options, seat):
        return options.gap * (1 if table.has_won(seat) else -1) / 2
"""


def test_the_log_names_the_seat_that_moved_first(cardsim):
    write("race.py", RACE)
    assert cardsim("run race.py --rule gap=2000000000 --games 60 --out run").status == 0
    log = games("run")
    assert {*log.first_to_move} == {0, 1, 2}
    assert (log.winners == 2**log.first_to_move).all()
    assert (log.margin == 2_000_000_000).all()


@pytest.mark.parametrize("flags", ["gap=4500000000", "gap=4500000000 --no-jit", "gap=1"])
def test_a_standing_that_the_log_cannot_hold_is_refused(cardsim, flags):
    write("race.py", RACE)
    status, _, err = cardsim(f"run race.py --games 10 --rule {flags}")
    assert status == 2
    assert "race.py, line 21: ahead() must return a whole number within ±1,000,000,000" in err
