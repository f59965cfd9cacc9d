"""A compiled strategy plays as its Python does, or its author is told where it does not."""

import simulator

from .commands import games, skipbo_file, write

RUN = "run skipbo -s mine.py -s greedy --rule stock=10 --games 20"
LAST_MOVE = "return view.legal_move(view.legal_move_count - 1)"


def test_ordinary_python_plays_the_same_games_both_ways(cardsim):
    top = """
        WORTH = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0.5]
        def stock_move(view):
            pile = view.pile_for(view.stock_top(view.me))
            return play_stock(pile) if pile != NO_PILE else None
    """
    body = """
        fitting = view.hand & view.needed
        if len(fitting) > 1 and WILD not in view.hand and 2 ** -view.needs(0) < 0.3:
            card = max(fitting, key=lambda card: WORTH[card] + sum(other > card for other in view.hand))
            return stock_move(view) or discard(card, 0)
    """
    skipbo_file("mine.py", body, top)
    assert cardsim(f"{RUN} --out compiled --json").json["warnings"] == []
    assert cardsim(f"{RUN} --out plain --no-jit").status == 0
    assert cardsim("run skipbo -s a=greedy -s greedy --rule stock=10 --games 20 --out greedy").status == 0
    assert games("compiled").equals(games("plain"))
    assert not games("compiled").turns.equals(games("greedy").turns)


def test_santoska_takes_a_fraction_for_an_unknown_card(cardsim):
    write(
        "mine.py",
        """
        from simulator.santoska import *
        greedy = builtin("greedy")
        @strategy
        def mine(view):
            assert view.gain(SANTOS, 0, 6.5) - view.gain(SANTOS, 0, 6) in (0, 0.5)
            assert view.estimate(1, 0, 6.5) == 6.5 or view.card(1, 0) != UNKNOWN
            return greedy(view)
        """,
    )
    assert cardsim("run santoska -s mine.py -s greedy --games 4 --json").json["warnings"] == []


def test_a_list_from_outside_the_file_is_part_of_the_fingerprint(monkeypatch):
    skipbo_file(
        "mine.py", f"if LIMITS[0] > view.turn:\n    {LAST_MOVE}", "import os\nLIMITS = [int(os.environ['N'])]"
    )
    rates = []
    for limit in ("0", "99"):
        monkeypatch.setenv("N", limit)
        run = simulator.run("skipbo", ["mine.py", "greedy"], rules={"stock": 10}, games=20)
        rates.append(run.summary["tables"][0]["strategies"][0]["win_rate"])
    assert rates[0] > rates[1]
