"""Where a built-in keeps its own fast model of the rules, the model agrees with games as they are played.

The strategies here run as plain Python, and see the game only as any strategy does.
"""

from collections import Counter

import pytest

from simulator import santoska, skipbo
from simulator.santoska import SANTOS, UNKNOWN
from simulator.skipbo import NO_CARD, NOBODY, WILD
from strategies.santoska import _endgame, _exchanging, _habits, _outlook, _prospects, _spoiling, _steering
from strategies.santoska.champion import ChampionParams
from strategies.skipbo import _basics, _features, _lines, _lookahead, _network, _plan, _position, _sight

from ..games.tables import Table, of_kind


def named(rules):
    return ",".join(f"{name}={value}" for name, value in rules.items())


def played(game, strategy, rules, deals):
    """The events of each game, with `strategy` in every seat."""
    changes = dict(rules)
    table = Table(game, [strategy] * changes.pop("players", 2), changes)
    for deal in range(deals):
        events, row = table.record(deal, jit=False)
        assert row, events[-1]
        yield events, row


SKIPBO_RULES = pytest.mark.parametrize(
    "rules",
    [
        {"stock": 8},
        {"stock": 8, "top_rank": 4, "wild_on_wild": False, "discard_wilds": False, "forced_ones": True},
        {"stock": 5, "top_rank": 5, "players": 4, "teams": True, "forced_ones": True, "wild_on_wild": False},
        {"stock": 8, "top_rank": 6, "refill": False, "recycle": "at_once", "hand": 3, "build_piles": 2},
        {"stock": 3, "top_rank": 7, "players": 6, "teams": True, "build_piles": 8, "discard_piles": 8},
    ],
    ids=named,
)


def owners(view):
    """Whose cards the player may use, each with the `partner` argument that names them."""
    return [(view.me, False)] + [(view.partner, True)] * (view.partner != NOBODY)


def any_of(rng, moves):
    return moves[rng.below(len(moves))]


def legal_moves(view):
    return [view.legal_move(number) for number in range(view.legal_move_count)]


def up_to_equal_piles(moves, needs):
    return {(move.kind, move.card, move.source, needs[move.target]) for move in moves}


def stock_plays(view, position):
    return [
        skipbo.play_stock(pile, partner)
        for _, partner in owners(view)
        for pile in range(view.build_piles)
        if _position.of_pile(_lines.stock_piles(view, position, partner), pile)
    ]


def offered_plays(view, memory, position):
    memory.waiting, every = 0, _position.EVERY_PILE
    _plan.branch(view, memory, position, 0, _plan.Onto(every, _plan.wild_piles(view, position, every)))
    return [_plan.next_play(memory)[0] for _ in range(memory.waiting)]


def foreseen(view, position, plays):
    """What the model says of a position that lies some plays beyond the view."""
    needs = [_position.need(position, pile) for pile in range(view.build_piles)]
    stock = stock_plays(view, position)
    return {
        "needs": needs,
        "takes a wild": [_position.takes_wild(position, pile) for pile in range(view.build_piles)],
        "hand": [_position.in_hand(position, card) for card in range(1, WILD + 1)],
        "cards": position.cards,
        "held": position.held,
        "tops": [
            _position.top_of(view, position, pile, partner)
            for _, partner in owners(view)
            for pile in range(view.discard_piles)
        ],
        "plays": up_to_equal_piles(plays + stock, needs),
        # The search never stops while a stock card fits, so it does not ask then.
        "owes a 1": not stock and _lookahead._owes_a_one(view, position),
    }


def seen(view):
    needs = [view.needs(pile) for pile in range(view.build_piles)]
    plays = [move for move in legal_moves(view) if not skipbo.ends_turn(move)]
    stock_fits = any(move.kind in (skipbo.PLAY_STOCK, skipbo.PLAY_PARTNER_STOCK) for move in plays)
    return {
        "needs": needs,
        "takes a wild": [view.fits(WILD, pile) for pile in range(view.build_piles)],
        "hand": [view.in_hand(card) for card in range(1, WILD + 1)],
        "cards": sum(1 << card for card in view.hand),
        "held": view.hand_size(view.me),
        "tops": [
            view.discard_top(seat, pile) for seat, _ in owners(view) for pile in range(view.discard_piles)
        ],
        "plays": up_to_equal_piles(plays, needs),
        "owes a 1": not stock_fits and view.must_play_one,
    }


def imagined_line(view, memory, rng):
    """Random plays that the model allows, until something unknown is turned up. Each has a forecast."""
    position, line = _position.present_position(view), []
    plays = offered_plays(view, memory, position)
    assert foreseen(view, position, plays) == seen(view)
    while (choices := plays + stock_plays(view, position)) and rng.chance(0.9):
        move = any_of(rng, choices)
        from_stock, position = move not in plays, _position.after(view, position, move)
        plays = offered_plays(view, memory, position)
        forecast = foreseen(view, position, plays)
        if from_stock:
            return [*line, (move, {key: forecast[key] for key in ("needs", "hand", "tops")})]
        if _lines._phase_at(view, position) == _network.NEW_HAND:
            return [*line, (move, {"needs": forecast["needs"], "held": view.rules.hand})]
        line.append((move, forecast))
    return line


@SKIPBO_RULES
def test_a_line_of_skipbo_plays_goes_as_the_search_imagines(rules):
    """`planner`, `sprinter` and `champion` all look ahead with this model."""
    line, due, depths = [], {}, []

    @skipbo.strategy
    def imaginer(view, memory: _plan.Walk, rng):
        now = seen(view)
        assert {key: now[key] for key in due} == due
        due.clear()
        if not line:
            line.extend(imagined_line(view, memory, rng))
            depths.append(len(line))
        if not line:
            return any_of(rng, legal_moves(view))
        move, forecast = line.pop(0)
        due.update(forecast)
        return move

    for _ in played("skipbo", imaginer, rules, 3):
        due.clear()
    assert sum(depth >= 3 for depth in depths) >= 5


def wandering(view, rng):
    """A random move that is seldom a discard while there is a play, so that the game gets on."""
    moves = legal_moves(view)
    plays = [move for move in moves if not skipbo.ends_turn(move)]
    return any_of(rng, plays if plays and rng.chance(0.9) else moves)


@SKIPBO_RULES
def test_the_ways_of_counting_ranks_agree_with_the_build_piles(rules):
    due, wrapped = {}, Counter()

    @skipbo.strategy
    def counter(view, rng):
        needs, needed = [view.needs(pile) for pile in range(view.build_piles)], skipbo.as_bits(view.needed)
        assert needed == sum(1 << rank for rank in {*needs})
        for pile, rank in due.items():
            assert _basics.following(view, 1 << rank) == 1 << needs[pile]
            assert _basics.reach(view, 1 << rank, 1 << rank) == 1 << rank | 1 << needs[pile]
            wrapped["a pile"] += needs[pile] < rank
        for seat in range(view.players):
            if NO_CARD < (card := view.stock_top(seat)) < WILD:
                steps = view.steps_to_stock(seat)
                assert min(_position.steps(view, rank, card) for rank in needs) == steps
                assert min(_basics.size(_basics.between(view, rank, card)) for rank in needs) == steps
                assert min(_sight.at(_sight.distances(view, card), rank) for rank in needs) == steps
                assert _basics.lead(view, needed, card) == steps
                wrapped["a count"] += card < min(needs)
        move = wandering(view, rng)
        due.clear()
        due.update({} if skipbo.ends_turn(move) else {move.target: needs[move.target]})
        return move

    for _ in played("skipbo", counter, rules | {"build_piles": 2}, 2):
        due.clear()
    assert wrapped["a pile"] and wrapped["a count"]


@SKIPBO_RULES
def test_champion_knows_what_a_discard_leaves_and_which_play_wins(rules):
    laid_out, thought_winning = {}, []

    @skipbo.strategy
    def discarder(view, memory: _features.Features, rng):
        for seat, cards in laid_out.items():
            piles, depths = range(view.discard_piles), range(2)
            assert cards == [[view.discard_card(seat, pile, depth) for depth in depths] for pile in piles]
        laid_out.clear()
        assert view.partner in (NOBODY, _basics.partner_of(view, view.me))
        assert not view.must_play_one or view.is_legal(_basics.play_forced_one(view))
        move = wandering(view, rng)
        if move.kind == skipbo.DISCARD:
            _features.forget_discards(view, memory)
            _features.lay_out(view, memory, _position.present_position(view), move)
            laid_out[view.me] = [
                [memory.tops[pile], memory.seconds[pile]] for pile in range(view.discard_piles)
            ]
        from_stock = move.kind in (skipbo.PLAY_STOCK, skipbo.PLAY_PARTNER_STOCK)
        thought_winning.append(from_stock and _basics.side_stock(view, view.me) == 1)
        return move

    for events, _ in played("skipbo", discarder, rules, 2):
        assert of_kind(events, "round_end")[-1]["outcome"] == "won"
        assert thought_winning.index(True) == len(thought_winning) - 1
        thought_winning.clear()


def survey(view, params, memory):
    memory.deck_average = _habits.average_card(view, False)
    _outlook.survey(view, params, memory)


def learning(view):
    """Learns a card every turn, as a player who aims does, and then stops."""
    unknown = [column for column in range(view.columns) if view.card(view.level, column) == UNKNOWN]
    if view.can_stop and not view.unknown_cells:
        return santoska.stop()
    if view.phase == santoska.ENDING:
        return santoska.carry_on()
    if view.phase == santoska.HOLDING:
        return santoska.place(unknown[0]) if unknown else santoska.throw()
    return santoska.arriba() if view.can_arriba and not unknown else santoska.draw()


@pytest.mark.parametrize(
    "rules",
    [
        {"levels": 2, "columns": 3},
        {"levels": 3, "columns": 5, "values": (1, 2, 7), "copies": 16},
        {"levels": 4, "columns": 4, "values": (3, 10), "copies": 16, "same_suit": True, "santos": 8},
        {"levels": 2, "columns": 8, "values": (0, 4, 9), "copies": 16, "santos": 0},
    ],
    ids=named,
)
def test_the_endgame_scores_an_exchange_as_santoska_does(rules):
    """The search counts a Santos as a 5, so exchanges of those are left out."""
    cancelling = []

    @santoska.strategy
    def scorer(view, params: _outlook.OutlookParams, memory: _outlook.Outlook):
        if view.level == view.levels - 1 and view.phase != santoska.HOLDING:
            survey(view, params, memory)
            for column in range(view.columns):
                cell, old = _outlook.MARGIN + column, view.card(view.level, column)
                for card in {*view.cards()} - {SANTOS} if old != SANTOS else ():
                    added = _endgame._added(memory, card, cell)
                    change = added - _endgame._added(memory, old, cell)
                    assert change == view.score_change(card, view.level, column)
                    cancelling.append(added < 0)
        return learning(view)

    list(played("santoska", scorer, rules | {"limit": 1000, "max_rounds": 3}, 2))
    assert sum(cancelling) > 20


@pytest.mark.parametrize(
    "rules",
    [{"santos": 12}, {"levels": 3, "values": (-9, -2, 0, 3, 8, 15), "copies": 6}],
    ids=named,
)
def test_the_shortcuts_choose_the_exchange_that_trying_every_card_would(rules):
    kinds = Counter()

    @santoska.strategy
    def weigher(view, params: ChampionParams):
        if view.phase == santoska.STARTING:
            average = _habits.average_card(view, True)
            best = {card: _exchanging._best_of_any(view, params, card, average) for card in view.cards()}
            total = sum(view.unseen(card) * max(0.0, best[card][1]) for card in view.cards())
            from_draw = average * params.take_at + total / sum(map(view.unseen, view.cards()))
            column, saving = best[view.open_card]
            move = _exchanging.exchange(view, params, average)
            assert move == (santoska.take(column) if saving >= from_draw else santoska.draw())
            kinds[move.kind] += 1
        return learning(view)

    list(played("santoska", weigher, rules | {"limit": 1000, "max_rounds": 10}, 2))
    assert min(kinds[santoska.TAKE], kinds[santoska.DRAW]) > 20


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"players": 4},
        {"players": 3, "elimination": False, "last_turn": False},
        {"stopper_penalty": 2, "stop_costs_turn": True},
        {"exact_win": False},
    ],
    ids=named,
)
def test_a_round_ends_a_santoska_match_as_the_aimers_judge(rules):
    judged, met = {}, Counter()

    @santoska.strategy
    def judge(view, params: _outlook.OutlookParams, memory: _outlook.Outlook):
        move = learning(view)
        if not view.unknown_cells:  # from here on it keeps its grid
            survey(view, params, memory)
            gap = _steering.gap_of(view)
            chance = _endgame._scored_now(view, memory, gap, 0)
            judged[view.round, view.me] = gap, chance, _steering.is_on_target(view)
        return move

    small = {"columns": 2, "values": (0, 1, 2, 3), "copies": 6, "limit": 10}
    for events, row in played("santoska", judge, small | rules, 20):
        ends = of_kind(events, "round_end")
        for (number, seat), (gap, chance, on_target) in judged.items():
            end = ends[number]
            if seat == end["stopper"] and end["penalty"]:  # an aimer on target does not stop then
                continue
            hit = end is ends[-1] and bool(row["exact"]) and bool(row["winners"] >> seat & 1)
            assert end["totals"][seat] == small["limit"] - gap
            assert on_target == hit
            assert (chance <= _outlook.BUST) == (seat in end["over_limit"])
            if rules.get("exact_win", True):  # without it the search is not used
                assert (chance == 1) == hit
            met[(gap > 0) - (gap < 0)] += 1
        judged.clear()
    assert met[-1] and met[0] and met[1]


PACES = pytest.mark.parametrize(
    "rules",
    [
        {"levels": 4, "columns": 2, "players": 4},
        {"levels": 4, "columns": 3, "players": 3, "arriba_costs_turn": True},
        {"levels": 3, "columns": 3, "players": 5, "stop_costs_turn": True, "last_turn": False},
        {"levels": 5, "columns": 2, "players": 3, "arriba_costs_turn": True, "stop_costs_turn": True},
    ],
    ids=named,
)


@PACES
def test_champion_counts_everyones_turns_and_the_cards_they_have_yet_to_learn(rules):
    counted, unknown, met = {}, {}, Counter()

    @santoska.strategy
    def timer(view):
        rivals = [seat for seat in range(view.players) if seat != view.me and view.is_playing(seat)]
        turns = {seat: _spoiling._turns_had(view, seat) for seat in rivals}
        counted[view.round, view.turn] = turns | {view.me: _prospects._own_turn(view)}
        for seat in rivals:
            if view.level_of(seat) >= _spoiling.TELLING_LEVEL and unknown[seat]:
                assert _spoiling._cells_to_learn(view, seat) == unknown[seat]
                met["a rival who aims"] += 1
        move = learning(view)
        unknown[view.me] = view.unknown_cells - (move.kind == santoska.PLACE)
        if view.unknown_cells and not unknown[view.me]:
            assert _prospects._own_turn(view) == _prospects._turns_needed(view)
            met["a whole grid"] += 1
        met["an empty seat"] += view.players_left < view.players
        return move

    for events, _ in played("santoska", timer, rules, 4):
        for event in of_kind(events, "deal", "turn"):
            if event["event"] == "deal":
                number, had = event["round"], Counter()
            else:
                had[event["seat"]] += 1
                assert Counter(counted[number, event["turn"]]) == had
    assert len(+met) == 3


@PACES
def test_a_spoiler_climbs_just_in_time_to_stop(rules):
    turns, first_chances = 12, {}

    @santoska.strategy
    def spoiler(view):
        turn = _prospects._own_turn(view)
        if view.can_stop:
            first_chances[view.me] = turn
            return santoska.stop()
        if view.can_arriba and _spoiling._must_move_up(view, turns - turn + 1):
            return santoska.arriba()
        return santoska.throw() if view.phase == santoska.HOLDING else santoska.draw()

    list(played("santoska", spoiler, rules | {"max_rounds": 1}, 1))
    assert first_chances == {0: turns}


@PACES
def test_champion_knows_the_fastest_climb_from_a_slower_one(rules):
    def suspicions(dawdles):
        suspected = []

        @santoska.strategy
        def climber(view):
            if view.me == 0 and view.level_of(1) < view.levels - 1:
                suspected.append(_prospects._someone_may_be_rushing(view))
            if view.can_stop:
                return santoska.stop()
            if view.can_arriba and view.me and view.turns_on_level > dawdles:
                return santoska.arriba()
            return santoska.throw() if view.phase == santoska.HOLDING else santoska.draw()

        list(played("santoska", climber, rules | {"max_rounds": 1, "levels": 5}, 1))
        return suspected

    assert set(suspicions(dawdles=0)) == {True}
    assert not suspicions(dawdles=1)[-1]
