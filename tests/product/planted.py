"""A short game of Pig with a bonus card. It is sound, and each option plants one fault."""

from simulator.kit import ALL, NOBODY, Count, Deck, Game, Hand, Options, Pile, State, option

cards = Deck(range(1, 5), copies=3)
TARGET = 80


class Faults(Options):
    dominant: bool = option(False, "Points can be had for nothing")
    head_start: bool = option(False, "The last seat starts far ahead")
    never_ends: bool = option(False, "Nobody can win if two were dealt the 4")
    waiting_pays: bool = option(False, "The game is a duel, in which whoever strikes most often loses")
    no_skill: bool = option(False, "A coin decides who has won")
    dead_move: bool = option(False, "Points can be given away")
    runaway: bool = option(False, "Whoever is behind cannot catch up")
    knock_out: bool = option(False, "Someone is out after a turn each")


class Race(State):
    deck = Pile(seen_by=NOBODY, starts_with=cards)
    bonus = Hand(seen_by=ALL, per_seat=True)
    banked = Count(per_seat=True)
    pot = Count()


game = Game("Race", Race, Faults, players=(2, 3), seconds_per_turn=10)


@game.after_deal
def deal(table, state: Race, options: Faults) -> None:
    for seat in range(table.players):
        state.deck.move_top(to=state.bonus[seat])
        state.banked[seat] = state.bonus[seat].highest ** 2
    state.banked[table.players - 1] += 35 * options.head_start


@game.standing
def lead(state: Race, seat: int) -> int:
    return state.banked[seat]


def add(table, state: Race, options: Faults, rng, points: int) -> None:
    before, rival = state.banked[table.me], state.banked[int(table.me == 0)]
    is_held_back = options.runaway and before < rival
    state.banked[table.me] = min(before + points, rival - 1) if is_held_back else before + points
    state.pot = 0
    is_blocked = options.never_ends and state.bonus[0].highest == state.bonus[1].highest == 4
    if state.banked[table.me] >= TARGET and not is_blocked:
        table.win(rng.below(table.players) if options.no_skill else table.me)
    table.end_turn()


@game.move
def roll(table, state: Race, rng) -> None:
    die = 1 + rng.below(6)
    state.pot = 0 if die == 1 else state.pot + die
    if die == 1:
        table.end_turn()


@game.move
def bank(table, state: Race, options: Faults, rng) -> None:
    add(table, state, options, rng, state.pot)


@game.move
def special(table, state: Race, options: Faults, rng) -> None:
    if options.waiting_pays:
        table.win(table.me if rng.below(10) < 3 else 1 - table.me)
    else:
        add(table, state, options, rng, 20 if options.dominant else -10)


@game.move
def wait(table) -> None:
    table.end_turn()


@game.after_turn
def thin_out(table, options: Faults, rng) -> None:
    if options.knock_out and table.turn == table.players:
        table.knock_out(rng.below(table.players))


@game.offer
def moves(table, state: Race, options: Faults) -> None:
    table.offer(wait() if options.waiting_pays else roll())
    if state.pot:
        table.offer(bank())
    if options.dominant or options.dead_move or options.waiting_pays:
        table.offer(special())
