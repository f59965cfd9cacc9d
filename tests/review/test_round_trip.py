"""A position that is written holds all that the rules can tell, and nothing that its seat cannot know."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import simulator
from simulator.core.harness import copy_of
from simulator.core.scene import Layout
from simulator.core.state import load_move
from simulator.review.position_files import position_text, remembered
from tests.games.drawn_tables import tables
from tests.games.tables import EXAMPLES, Table
from tests.product.commands import REPOSITORY, cardsim

from .test_files import read

MANUAL = (REPOSITORY / "docs/tutorials/designer.md").read_text(encoding="utf-8")
BURIAL = re.search(r"```python burial.py\n(.*?)```", MANUAL, re.DOTALL)[1]
MEDDLING = """
from simulator.skipbo import *

class Own(Traits):
    score: int = option(0, 0, 9, "Named as a key of a position is")
    größe: float = option(0.0, 0, 1, "Not in ASCII")

class Notes(Memory):
    turns: int
    odd: bool
    shares = floats(8, 2)

class Secret(Memory):
    cards = ints(8)

class Count(Memory):
    held: int

@rule.before_turn
def meddle(table, traits: Own, memory: Notes):
    memory.turns, memory.odd = memory.turns + 1, not memory.odd
    memory.shares[table.me, 1] += traits.größe / 3
    table.set_hand_limit(table.me, 3 + memory.turns % 6)
    table.set_score(table.me, memory.turns + traits.score)
    table.set_aside(table.take_from_draw_pile())
    if memory.turns % 3 == 0:
        table.ask()

@rule.move
def nod(table):
    pass

@rule.offer
def nods(table):
    if table.is_asking:
        table.offer(nod())

@rule.after_deal
def tell_secret(seat, rng, memory: Secret):
    memory.cards[seat] = rng.below(1000)

@rule.resample
def forget_secrets(table, seat, rng, memory: Secret):
    for other in range(table.players):
        memory.cards[other] = memory.cards[other] if other == seat else rng.below(1000)

@rule.before_move
def count(table, memory: Count):
    memory.held = table.holds(1 - table.me % 2, WILD)
"""
SHOWING = """
from simulator.santoska import *

@rule.before_turn
def meddle(table, rng):
    other = (table.me + 1) % table.players
    if table.is_playing(other):
        table.show(other, 1, rng.below(table.columns), table.me)
        table.hide(other, 0, rng.below(table.columns))
    if table.turn == 7:
        table.set_total(table.me, table.total(table.me) + 15)
    if table.turn % 5 == 0:
        table.remove(table.me, rng.below(table.levels), rng.below(table.columns))
    table.set_level(table.me, 0 if table.turn % 11 == 0 else table.level)
"""
EXAMPLE_RULES = {
    "skipbo": {
        "covered_wilds late_refill wilds_spent": {"cover_wilds": True, "refill_at_end": True},
        "forced_stock tidy_discards late_wilds shared_stock": {
            "shared_stock": True,
            "forced_stock": True,
            "tidy_discards": True,
            "wild_from": 3,
        },
    },
    "santoska": {
        "any_level peek no_reshuffle": {"any_level": True, "peek": True, "reshuffle": False, "copies": 2},
        "open_bottom_row vertical_pairs wrong_stop": {"open_bottom_row": True, "wrong_stop_factor": 3},
    },
}


def as_seen(game, state):
    """All that the seat to move, or a rule, can tell of a state."""
    zones, facts = game.scene(state, state.seat)
    seen = []
    for zone in zones:
        groups = [[card.face * card.up for card in group] for group in zone.groups]
        is_heap = zone.layout is Layout.HEAP or zone.name == "open pile"
        seen.append(zone._replace(groups=[*map(sorted, groups)] if is_heap else groups))
    moves = [game.steps.move_at(state, number) for number in range(game.steps.move_count(state))]
    progress = [state.seat, state.turn, state.turn_limit, state.round, state.row.rounds, state.asker]
    progress += [state.moves_made, load_move(state.move)] if game.files else []
    names = ("playing", "starter", "totals", "scores", "idle_turns")
    own = [bytes(one) if hasattr(one, "_length_") else one for one in (getattr(state, n, 0) for n in names)]
    names = ("placed", "next_seat", "turns_on_level", "full_hand", "forget", "span", "handicap")
    seats = [[getattr(seat, name, 0) for name in names] for seat in state.seats[: state.players]]
    return seen, [*facts], moves, progress, own, seats


def check_turns(table, deal=0, count=6):
    game, setup = table.game, table.setup
    decisions = table.story(deal, jit=not game.files).decisions
    starts = [*{(one.state.round, one.state.turn): one.state for one in reversed(decisions)}.values()]
    for state in map(copy_of, starts[:: len(starts) // count + 1]):
        text = position_text(setup, state)
        assert "\\U" not in text  # letters are written as they are
        again, typed = read(text)
        assert as_seen(again.game, typed) == as_seen(game, state)
        assert dict(again.rules) == dict(setup.rules)
        seated = [again.players[one].traits for one in again.seatings[0]]
        assert [{**one, "slip": 0} for one in seated] == [{**one, "slip": 0} for one in table.all_traits]
        assert position_text(again, typed) == text
        other = copy_of(state)
        game.steps.imagine(other, state.seat, 99)
        assert position_text(setup, other) == text
        yield state, again, typed


@pytest.mark.parametrize("game", ["skipbo", "santoska"])
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=[*HealthCheck])
@given(data=st.data())
def test_any_table_is_read_back(game, data):
    assert [*check_turns(data.draw(tables(game)), count=4)]


@pytest.mark.parametrize(
    ("game", "names"), [(game, names) for game, files in EXAMPLE_RULES.items() for names in files]
)
def test_a_table_under_the_example_rules_is_read_back(game, names):
    files = tuple(EXAMPLES / f"rules/{name}.py" for name in names.split())
    short = {"stock": 5, "max_turns": 30} if game == "skipbo" else {"limit": 60, "max_turns": 12}
    assert [*check_turns(Table(game, ["random"] * 3, EXAMPLE_RULES[game][names] | short, files=files))]


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name).resolve()


def test_a_hand_that_the_starter_rule_has_overfilled_is_read_back():
    files = (simulator.new("skipbo", "mine.py", "rule").resolve(),)
    table = Table(
        "skipbo", ["random"] * 2, {"bonus_cards": 3, "top_rank": 4, "copies": 20, "stock": 10}, files=files
    )
    assert any(seat.held > 5 for state, _, _ in check_turns(table, count=30) for seat in state.seats)


def test_what_a_rule_remembers_is_read_back_but_for_its_secrets():
    traits = [{"score": 3, "größe": 0.1}, {"größe": 1e-05}]
    files = (written("meddling.py", MEDDLING),)
    table = Table("skipbo", ["greedy"] * 3, {"max_turns": 5}, traits, files=files)
    for state, again, typed in check_turns(table, count=15):
        true, told = remembered(table.game, state), remembered(again.game, typed)
        assert told["Notes"] == true["Notes"]
        alike = [
            one == two for one, two in zip(true["Secret"]["cards"], told["Secret"]["cards"], strict=True)
        ]
        assert alike[:3] == [seat == state.seat for seat in range(3)]
        assert "Count" not in told


def test_who_has_seen_which_card_is_read_back():
    table = Table(
        "santoska", ["greedy"] * 3, {"limit": 40, "max_turns": 9}, files=(written("s.py", SHOWING),)
    )
    for state, again, typed in check_turns(table, count=15):
        for seat in range(3):
            one, two = (
                [[card.up for row in zone.groups for card in row] for zone in zones if zone.name == "grid"]
                for zones in (table.game.scene(state, seat).zones, again.game.scene(typed, seat).zones)
            )
            assert one == two


def test_what_another_has_forgotten_is_not_written():
    table = Table("santoska", ["greedy"] * 2, traits=[{}, {"forget": 0.5}])
    for state in (copy_of(one.state) for one in table.story().decisions[:40] if one.state.seat == 0):
        text = position_text(table.setup, state)
        state.witnesses[:] = [seats ^ 2 for seats in state.witnesses]
        assert position_text(table.setup, state) == text


@pytest.mark.parametrize(
    ("memory", "message"),
    [
        ("[memory.Used]\ntimes = [1, 0]", "times of memory.Used must be a list of 8 items, each a whole"),
        ("[memory.Used]\ntimes = [1.5, 0, 0, 0, 0, 0, 0, 0]", "each a whole number"),
        ("[memory.Used]\ntimes = [[1], 0, 0, 0, 0, 0, 0, 0]", "each a whole number"),
        ("[memory.Usd]", "Did you mean 'Used'"),
        ("[memory]\nUsed = 3", "memory.Used must be a table"),
    ],
)
def test_a_memory_of_another_shape_is_refused(memory, message):
    written("burial.py", BURIAL)
    players = "[[players]]\nstock_top = 3\nstock_size = 2\n" * 2
    with pytest.raises(simulator.InputError, match=message):
        read(f'game = "skipbo"\nwith = "burial.py"\nhand = [1]\n{players}{memory}')


@pytest.mark.slow
def test_no_second_burial_is_advised_whatever_the_folder_and_the_code_page():
    Path("José 🂡").mkdir()
    written("burial.py", BURIAL)
    run = simulator.run(
        "skipbo", "random", with_="burial.py", rules={"burials": 1, "stock": 3}, games=2, out="José 🂡/r"
    )
    events = simulator.replay(run, deal=0).events
    burial = next(number for number, one in enumerate(events) if one.get("move") == "bury()")
    turn = [one["turn"] for one in events[:burial] if one["event"] == "turn"][-1]
    for later, may_bury in ((0, True), (2, False)):
        told = cardsim(
            "replay",
            "José 🂡/r",
            "--deal",
            0,
            "--position",
            turn + later,
            env={"PYTHONIOENCODING": "cp1252"},
            text=False,
        )
        Path("p.toml").write_bytes(told.out)
        moves = simulator.advise("p.toml", "random", precision=50).moves
        assert any("bury()" in (one.move, *one.same_as) for one in moves) == may_bury
