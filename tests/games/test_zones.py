"""Zones hide what they say they hide, and imagined worlds keep to all that a seat has been shown."""

import itertools
import random
import textwrap
from collections import Counter

import pytest
from scipy.stats import chisquare

import simulator
from simulator.core.cards.storage import CARD, eye_of, has_kind
from simulator.core.errors import CardsimError
from simulator.core.harness import copy_of, harness_of
from simulator.core.steps import seen_move
from simulator.play.batch import blank_state
from simulator.review.position_files import position_text, read_position

from .tables import EXAMPLES, Table

GAMES = {"love_letter": 3, "hearts": 4, "nimmt": 3, "golf": 2, "no_thanks": 3, "the_game": 2, "skip_bo": 2}
COURT = "Guard Priest Baron Handmaid Prince King Countess Princess"
HEAD = """
from simulator.kit import *
cards = Deck("A B C D E F")
class Table(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    hand = Hand(seen_by=OWNER, per_seat=True)
    down = Pile(seen_by=NOBODY, per_seat=True)
    grid = Grid(1, 2, seen_by=ALL)
game = Game("Test", Table, players=(3, 3))
@game.after_deal
def deal(state, seat):
    state.deck.deal(2, to=state.hand[seat])
"""


def table_of(name):
    return Table(EXAMPLES / f"games/{name}.py", ["random"] * GAMES[name])


def written(folder, text):
    (path := folder / "game.py").write_text(HEAD + textwrap.dedent(text))
    return Table(path, ["random"] * 3)


def dealt(table, key=0):
    table.game.steps.begin(state := blank_state(table.setup), key)
    return state


def legal(game, state):
    return [game.steps.move_at(state, number) for number in range(game.steps.move_count(state))]


def positions(table, count, every):
    """From random play."""
    dice, state = random.Random(0), dealt(table)
    for number in range(count * every):
        if number % every == every - 1:
            yield state
        table.game.steps.step(state, dice.choice(legal(table.game, state)))
        state = dealt(table, number) if state.is_over else state


def world_of(game, state, seat, key):
    game.steps.imagine(world := copy_of(state), seat, key)
    return world


def cards_of(game, state):
    return [[[card.face for card in cards] for cards in zone.groups] for zone in game.scene(state, 0).zones]


def sight_of(game, state, seat):
    zones, facts = game.scene(state, seat)
    return facts, [
        (zone.note, [[card.up and card.face for card in one] for one in zone.groups]) for zone in zones
    ]


def slots_of(game, state):
    readers = {zone.name: zone for zone in game.cards.zones}
    for laid in game.zones.laid:
        for owner in laid.owners(state.players):
            yield from zip(laid.stored(state, owner), readers[laid.name].slots(state, owner), strict=True)


@pytest.mark.parametrize("name", GAMES)
def test_a_world_looks_the_same_and_owes_nothing_to_the_secrets(name):
    game, changed = (table := table_of(name)).game, 0
    for number, state in enumerate(positions(table, 12, 7)):
        seat = number % state.players
        world, other = (world_of(game, state, seat, key) for key in (1, 2))
        assert sight_of(game, world, seat) == sight_of(game, state, seat)
        assert seat != state.seat or legal(game, world) == legal(game, state)
        again = world_of(game, other, seat, 1)
        assert all(sight_of(game, again, one) == sight_of(game, world, one) for one in range(state.players))
        assert cards_of(game, again) == cards_of(game, world)
        for one in (state, world):
            unknown = ((zone, slot) for zone, slots in slots_of(game, one) for slot in slots)
            assert not any(
                has_kind(zone.lacks, slot & CARD) and not slot & eye_of(seat) for zone, slot in unknown
            )
        changed += cards_of(game, world) != cards_of(game, state)
    assert changed > 8


@pytest.mark.parametrize("name", GAMES)
def test_a_position_file_holds_all_that_the_seat_knows_and_no_more(name, tmp_path):
    game, path = (table := table_of(name)).game, tmp_path / "position.toml"
    for state in positions(table, 4, 19):
        path.write_text(text := position_text(table.setup, state))
        assert position_text(table.setup, world_of(game, state, state.seat, 5)) == text
        setup, read = read_position(path)
        assert position_text(setup, read) == text
        assert sight_of(setup.game, read, state.seat) == sight_of(game, state, state.seat)
        assert legal(setup.game, read) == legal(game, state)


def test_worlds_deal_fairly_among_hands_that_lack_cards(tmp_path):
    table = written(
        tmp_path,
        """
        @game.move
        def tell(table, state):
            state.hand[1].show_lack(state.hand[2].lowest)
        """,
    )
    state = dealt(table)
    table.game.steps.step(state, legal(table.game, state)[0])
    _, _, _, (second,), _, (third,), _ = cards_of(table.game, state)[1:]
    worlds = Counter(
        tuple(cards_of(table.game, world_of(table.game, state, 0, key))[4][0]) for key in range(600)
    )
    assert {*worlds} == {*itertools.combinations(sorted([*second, third[1]]), 2)}
    assert chisquare([*worlds.values()]).pvalue > 0.001


def test_a_card_is_known_where_it_goes_until_it_cannot_be_told_from_another(tmp_path):
    table = written(
        tmp_path,
        """
        @game.move
        def step(table, state, card: Table.hand.Card):
            mine = state.hand[0]
            if table.moves_made == 1:
                mine.show(1)
            elif table.moves_made == 2:
                mine.swap(state.hand[2])
            else:
                state.hand[2].move(state.hand[2].lowest, to=state.down[2])
        """,
    )
    game, state, known = table.game, dealt(table), []
    for _ in range(3):
        game.steps.step(state, legal(game, state)[0])
        zones = [[zone for zone in game.scene(state, seat).zones if zone.owner >= 0] for seat in range(3)]
        known.append([[sum(card.up for card in zone.groups[0]) for zone in seen] for seen in zones])
        for hand in game.view_type(state).hand:
            assert hand.bits == sum(1 << card for card in hand if card)
    # For each seat, the cards that it knows in each seat's hand and pile.
    assert known[0] == [[2, 0, 0, 0, 0, 0], [2, 0, 2, 0, 0, 0], [0, 0, 0, 0, 2, 0]]
    assert known[1] == [[2, 0, 0, 0, 2, 0], [0, 0, 2, 0, 2, 0], [2, 0, 0, 0, 2, 0]]
    assert known[2] == [[2, 0, 0, 0, 0, 0], [0, 0, 2, 0, 0, 0], [2, 0, 0, 0, 1, 1]]


def test_a_card_that_is_chosen_in_secret_is_not_in_the_last_move():
    game = (table := table_of("nimmt")).game
    game.steps.step(state := dealt(table), move := legal(game, state)[0])
    assert [seen_move(state, seat).card for seat in range(3)] == [move.card, 0, 0]


def test_a_move_has_five_typed_arguments(tmp_path):
    table = written(
        tmp_path,
        """
        from typing import Annotated
        @game.move
        def wager(table, who: Seat, cell: Table.grid.Place, card: Table.hand.Card, guess: Card,
                  stake: Annotated[int, range(1, 4)]):
            '''Stake {stake} that {who} will lay {guess} on {card} in cell {cell}.'''
            table.win(who)
        @wager.when
        def is_another(table, who):
            return who != table.me
        """,
    )
    game, state = table.game, dealt(table)
    wager, hand = game.file.module.wager, [*game.view_type(state).hand[0]]
    wanted = [*itertools.product((1, 2), (0, 1), hand, range(1, 7), (1, 2, 3))]
    assert [wager.arguments(move) for move in legal(game, state)] == wanted
    assert game.steps.fault_of(state, wager(1, 0, hand[0], 1, 4))
    words = game.narrator(state, "xyz").proposal(wager(2, 1, 3, 6, 2))
    assert words == "stake 2 that z (seat 2) will lay F on C in cell 1"


def test_a_move_is_checked_although_the_strategy_has_looked_at_the_legal_ones(tmp_path):
    table = written(
        tmp_path,
        """
        @game.move
        def rest(table, card: Table.hand.Card):
            table.end_turn()
        @rest.when
        def is_late(table):
            return table.turn > 1
        @game.move
        def lay(table, card: Table.hand.Card):
            table.end_turn()
        @lay.when
        def is_highest(table, state, card):
            return card == state.hand[table.me].highest
        """,
    )
    game, state, module = table.game, dealt(table), table.game.file.module
    harness_of(state).has_hooks = True
    low, high = (view := game.view_type(state)).hand[0]
    assert legal(game, state) == [view.legal_move(0)] == [module.lay(high)]
    assert not game.steps.fault_of(state, module.lay(high))
    overflowing = module.lay(high)._replace(card=0, kind=module.lay.kind | high << 16)
    assert all(game.steps.fault_of(state, move) for move in (module.lay(low), module.rest(high), overflowing))
    game.steps.step(state, module.lay(high))
    assert game.steps.fault_of(state, module.lay(high)) and len(legal(game, state)) == 3


@pytest.mark.parametrize("jit", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("deck", ['range(1, 26), "C D S H", Joker=1', 'range(1, 9), "C D", copies=2'])
def test_a_suit_is_counted_and_shown_to_lack_as_its_cards_are(tmp_path, deck, jit):
    text = """
    @game.move
    def go(table, state):
        hand = state.hand[table.me]
        state.deck.deal(3, to=hand)
        assert hand.count() == 5
        for suit in range(-2, 6):
            assert hand.count(suit=suit) == sum(cards.suit(card) == suit for card in hand)
            if not hand.count(suit=suit):
                hand.show_lack(suit=suit)
        table.end_turn()
        if table.turn == 3:
            table.win(0)
    @game.strategy
    def looking(view):
        hand = view.hand[0]
        if view.turn > 1:
            assert hand.count(suit=0) == 0 and view.hand[view.me].count() == 2
        return go()
    """
    (path := tmp_path / "game.py").write_text(HEAD.replace('"A B C D E F"', deck) + textwrap.dedent(text))
    table = Table(path, ["random"] * 3)
    looking = table.game.file.module.looking
    assert {*Table(path, [looking] * 3).log(range(30), jit)["turns"]} == {3}
    for key in range(30):
        table.game.steps.step(state := dealt(table, key), legal(table.game, state)[0])
        faces, hand = table.game.zones.faces, table.game.zones.laid[1].stored(state, 0)[0]
        suits = {faces[card].suit for card in faces if hand.counts[card]}
        assert all(has_kind(hand.lacks, card) == (faces[card].suit not in suits) for card in faces)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("state.deck.move_top(to=state.hand[0])", "the pile is empty"),
        ("state.hand[0].move(state.hand[1].lowest, to=state.deck)", "does not hold that card"),
        ("state.hand[0].move_all(to=state.grid[0])", "holds only one card"),
        ("state.hand[3].show()", "no such seat"),
        ("state.hand[0].show_lack(state.hand[0].lowest)", "would teach a falsehood"),
        ("state.hand[0].move(cards['G'], to=state.deck)", "Unknown card 'G'"),
        ("state.hand[0].move(cards.G, to=state.deck)", "Unknown card 'G'"),
        ("state.hand[0].move_all(to=state.hand)", "one zone"),
        ("state.hand.move_all(to=state.deck)", "one for each seat. Say which"),
        ("state.deck = 3", "cannot be replaced"),
        ("[state.hand[0].move(card, to=state.deck) for card in state.hand[0]]", "in a loop over it"),
    ],
)
def test_a_mistake_in_play_has_a_plain_message_and_its_line(tmp_path, line, message):
    path = written(tmp_path, f"@game.move\ndef go(table, state):\n    {line}\n    table.win(0)\n").game_name
    with pytest.raises(CardsimError, match=rf"game\.py, line 15: .*{message}"):
        simulator.run(path, games=1, out=tmp_path / "run", jit=False)


@pytest.mark.parametrize(
    ("kind", "body", "jit"),
    [
        *((kind, "pass", False) for kind in ("standing", "payoff", "measure")),
        ("standing", "return state.hand[seat]", False),
        ("standing", "pass", True),
        pytest.param("payoff", "return state.hand[seat]", True, marks=pytest.mark.slow),
        pytest.param("measure", "return 1 if seat else None", True, marks=pytest.mark.slow),
    ],
)
def test_a_hook_that_returns_no_number_is_named_with_its_line(tmp_path, kind, body, jit):
    text = f"@game.{kind}\ndef lead(state, seat):\n    {body}\n@game.move\ndef go(table):\n    table.win(0)\n"
    with pytest.raises(CardsimError, match=r"game\.py, line 13: .*lead.* must .* number"):
        simulator.run(written(tmp_path, text).game_name, games=1, out=tmp_path / "run", jit=jit)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"A B C D E F"', '"A B a"', "line 3.*the same name"),
        ("OWNER, per_seat=True", "OWNER", "line 6.*per_seat=True has an owner"),
        (", starts_with=cards", "", "line 9.*No zone has cards"),
        ('"A B C D E F"', "6", "line 3.*lists its ranks"),
        ("NOBODY, per_seat=True", "NOBODY, per_seat=2", "line 7.*True or False"),
        ("Pile(seen_by=NOBODY, per_seat=True)", "Count(5)", "line 7.*starts at 0"),
        ("card: Table.hand.Card", "card: Table.deck.Card", "line 1[34].*Only a Hand has a Card"),
        ("down =", "down:", "Table.down with = and not"),
        ("down =", "out =", "cannot be called 'out'"),
        ("card: Table.hand.Card", "card: Table.deck.Place", "line 1[34].*has a Place"),
        ("card: Table.hand.Card", "which: int", "line 13.*`which` could be anything"),
    ],
)
def test_a_mistake_in_declaring_has_a_plain_message_and_its_line(tmp_path, old, new, message):
    text = HEAD + "@game.move\ndef go(table, card: Table.hand.Card):\n    table.win(0)\n"
    (path := tmp_path / "game.py").write_text(text.replace(old, new))
    with pytest.raises(CardsimError, match=message):
        simulator.run(path, games=1, out=tmp_path / "run", jit=False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["Priest", "Baron"]', '["Priest", "?"]', "a card that you can see"),
        ('["Priest", "Baron"]', '["King", "King"]', "2 of the card King, but the deck has only 1"),
        ('["Priest", "Baron"]', '["Priest", "Barron"]', "Unknown card in hand of player 1.*baron"),
        ('hand = ["?"]', 'hand = ["King@1"]', "does not know"),
        ('hand = ["?"]', f'hand = ["?"]\nlacks.hand = "{COURT}"', "cannot lie"),
        ("starter = 0", 'starter = 0\ndeck = "5?"', "hold 12 cards, but the game has 16"),
        ("starter = 0", "", "starter is missing"),
    ],
)  # fmt: skip
def test_a_typed_position_is_read_or_refused_with_the_cause(tmp_path, old, new, message):
    text = f"""
        game = "{(EXAMPLES / "games/love_letter.py").as_posix()}"
        set_aside = "?"
        removed = "guard, Guard Prince"
        starter = 0
        [[players]]
        hand = ["Priest", "Baron"]
        tokens = 6
        safe = 0
        [[players]]
        hand = ["?"]
        tokens = 0
        safe = 0
    """
    (path := tmp_path / "position.toml").write_text(text)
    setup, state = read_position(path)
    view = setup.game.view_type(state)
    assert (len(view.deck), view.removed.count(1), [*view.tokens]) == (9, 2, [6, 0])
    path.write_text(text.replace(old, new))
    with pytest.raises(CardsimError, match=message):
        read_position(path)
