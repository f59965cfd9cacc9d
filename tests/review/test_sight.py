"""What each seat is told of a game, and how much work a long one takes."""

import re
from itertools import takewhile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator.core.steps import TURN_BEGAN
from simulator.review import mistakes as reviewing
from simulator.review import page as pages
from simulator.review.evaluator import Evaluator, with_good_players
from simulator.review.story import moments_from, result_of
from tests.games.tables import EXAMPLES, Table

NAMES = "Ada", "Ben"
TELLTALE = """
from simulator.skipbo import WILD, rule

@rule.before_turn
def holds_a_wild(table):
    table.say(f"The hand has {table.holds(table.me, WILD)} wilds.")
    if table.holds(table.me, WILD):
        table.take_from_hand(table.me, WILD)
        table.put_in_hand(table.me, table.take_from_stock(table.me))
        table.put_on_stock(table.me, WILD, under=True)
"""
SIGNS = """
from simulator.kit import Card, Game, Layout, State, Zone

class Laid(State):
    sign: int

game = Game("Signs", Laid, players=2)

def lay(table, state, sign):
    table.say(f"It is sign {sign}.")
    if table.me == 0:
        state.sign = sign
        table.end_turn()
    else:
        table.win(1)

@game.move
def rock(table, state, size):
    lay(table, state, 1 + size)

@game.move
def paper(table, state):
    lay(table, state, 3)

@game.offer
def moves(table):
    for move in (rock(0), rock(1), paper()):
        table.offer(move)

@game.scene
def scene(state, seat):
    cards = [Card(str(state.sign), seat == 0)] * bool(state.sign)
    yield Zone("sign", Layout.HAND, [cards], 0, f"worth {state.sign}" if seat == 0 else "")
    if seat == 0:
        yield Zone("note", Layout.HAND, [[Card(str(state.sign), True)]], 0)
        yield f"You laid {state.sign}."
"""
RESAMPLE = """
@game.resample
def again(state, seat, rng):
    if seat == 1 and state.sign:
        state.sign = 1 + rng.below(3)
"""
LONG = """
from simulator.kit import Game, Options, State, ints, option

class Rules(Options):
    length: int = option(100, 1, 10_000, "Turns in a game")

class Points(State):
    points = ints(2)

game = Game("Long", Points, Rules, players=2)

@game.move
def go(table, state, rng, options, risk):
    state.points[table.me] += rng.below(6 + risk)
    table.end_turn()
    if table.turn == options.length:
        table.win(0 if state.points[0] > state.points[1] else 1)

@game.offer
def moves(table):
    table.offer(go(0))
    table.offer(go(1))
"""


def file_of(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return str(Path(name).resolve())


def sights(story, seat, first=-1):
    """For each frame of the page, a seat's zones, facts and words."""
    parts = pages._Parts()
    numbers = [pages._frame(story, one, parts)["sights"][seat] for one in moments_from(story, first)]
    kept = [*parts.numbers]
    return [
        ([kept[zone] for area in kept[areas] for zone in kept[area]], kept[facts], kept[words])
        for areas, facts, words in numbers
    ]


@pytest.mark.parametrize(
    ("game", "rules", "traits", "file"),
    [
        ("skipbo", {"stock": 5, "max_turns": 6}, [{"slip": 0.3}], None),
        ("skipbo", {"stock": 9, "max_turns": 6}, [], TELLTALE),
        ("santoska", {"fixed_rounds": 1}, [{"forget": 0.4, "slip": 0.3}], None),
        ("santoska", {"fixed_rounds": 1, "peek": True}, [], (EXAMPLES / "rules/peek.py").read_text("utf-8")),
        (str(EXAMPLES.parent / "tests/product/secret_games/golf.py"), {"deals": 1, "max_turns": 6}, [], None),
        (str(EXAMPLES / "games/nimmt.py"), {"max_turns": 4}, [], None),
    ],
    ids=["skipbo", "telltale", "santoska", "peek", "golf", "nimmt"],
)
def test_what_ben_cannot_know_changes_nothing_in_his_sight(game, rules, traits, file):
    files = (file_of("rule.py", file),) if file else ()
    table, secrets = Table(game, ["random"] * 2, rules, traits, files=files), 0
    for deal, turn in [(deal, turn) for deal in range(8) for turn in (3, 5)]:

        def deal_again(notice, state, turn=turn):
            if notice == TURN_BEGAN and state.turn == turn:
                table.game.steps.imagine(state, 1, 99)

        real, twin = (table.story(deal, False, watch, NAMES) for watch in (None, deal_again))
        assert real.batch.state.is_over
        # Until Ben's scene shows a difference.
        moments = zip(moments_from(real, -1), moments_from(twin, -1), strict=False)
        alike = [*takewhile(lambda pair: visible(pair[0]) == visible(pair[1]), moments)]
        assert sights(real, 1)[: len(alike)] == sights(twin, 1)[: len(alike)]
        secrets += any(one.whole != other.whole for one, other in alike)
    assert secrets >= 2


def visible(moment):
    zones = moment.scenes[1].zones
    cards = [[[card.up and card.face for card in cards] for cards in zone.groups] for zone in zones]
    return moment.state.seat, cards, [(zone.note, zone.marked) for zone in zones]


@pytest.mark.parametrize("source", [SIGNS + RESAMPLE, SIGNS], ids=["resample", "none"])
def test_a_face_down_choice_is_not_told_by_its_move_its_sentence_or_its_players_scene(source):
    table = Table(file_of("signs.py", source), ["random"] * 2)
    stories = [table.story(deal, False, names=NAMES) for deal in range(12)]
    ada, ben = ({str(sights(story, seat)[:2]) for story in stories} for seat in (0, 1))
    assert (len(ada), len(ben)) == (3, 1)
    assert sights(stories[0], 1)[1][2] == ("Ada makes a move.", "Now Ada's sign: 1 card face down.")
    assert any("Ada: rock (size 1)." in sight for sight in ada)


def test_a_game_without_secrets_is_told_whole_to_all():
    story = Table(str(EXAMPLES / "games/pig.py"), ["random"] * 2, {"target": 20}).story(0, False, names=NAMES)
    assert all(one.seen == [one.whole] * 2 for one in moments_from(story, -1))
    assert any("The die shows" in line for one in moments_from(story, -1) for line in one.whole)


def test_a_match_says_why_it_is_won():
    table, exact = Table("santoska", ["greedy"] * 2, {"limit": 10}), set()
    for story in (table.story(deal, names=NAMES) for deal in range(25)):
        state = story.batch.state
        lowest = f"The limit of 10 has been passed, and {min(state.totals[:2])} is the lowest total."
        why = "A total of exactly 10 wins at once, whatever the others have." if state.row.exact else lowest
        assert re.fullmatch(f"{why} The game is won by (Ada|Ben|Ada and Ben).", result_of(story))
        assert [*story.lines()][-1] == why
        exact.add(state.row.exact)
    assert exact == {0, 1}


def test_a_match_that_a_rule_ends_is_not_put_down_to_the_limit():
    rule = "from simulator.santoska import rule\n\n@rule.after_round\ndef first(table):\n    table.win(1)\n"
    table = Table("santoska", ["greedy"] * 2, files=(file_of("rule.py", rule),))
    story = table.story(0, False, names=NAMES)
    assert result_of(story) == "A house rule ended the game. The game is won by Ben."


@given(st.lists(st.integers(0, 2000), min_size=3, max_size=9).filter(any))
def test_whole_percents_add_up_and_stay_within_one(games):
    shares = [count / sum(games) for count in games]
    percents = pages.whole_percents(shares[:-1])
    assert sum(percents) == 100
    assert percents == pytest.approx([100 * share for share in shares], abs=1)
    assert all(percent == 0 for percent, count in zip(percents, games, strict=True) if not count)


@pytest.mark.slow
def test_a_review_of_a_long_game_does_bounded_work_and_says_how_far_it_looked(monkeypatch):
    monkeypatch.setattr(reviewing, "_SIFTING_MOVES", 200_000)
    monkeypatch.setattr(reviewing, "_JUDGING_MOVES", 200_000)
    file, work = file_of("long.py", LONG), []
    for turns in (500, 2000):
        table = Table(file, ["random"] * 2, {"length": turns})
        evaluator = Evaluator(with_good_players(table.setup), 1)
        found = reviewing.review(evaluator, table.story().decisions, 0, "Ada")
        assert f"the last {found.reviewed} of the {turns // 2:,} decisions of Ada" in " ".join(
            found.text.split()
        )
        work.append(evaluator.moves_made)
    assert max(work) < 1_000_000
