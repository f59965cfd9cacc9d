"""`greedy`, step by step as docs/games/skipbo.md has it, on the referee's cards."""

from .referee import WILD


def _highest(game, piles):
    return max(piles, key=game.needs)


def _stock(game):
    for owner in game.side(game.seat):
        for card in game.stocks[owner][:1]:
            if piles := game.piles_taking(card):
                return ("stock", owner, _highest(game, piles))
    return None


def _numbered_from_hand(game):
    for card in sorted(card for card in game.hands[game.seat] if card != WILD):
        if piles := game.piles_taking(card):
            return ("hand", card, piles[0])
    return None


def _numbered_from_discards(game):
    for owner in game.side(game.seat):
        tops = [(pile[-1], at) for at, pile in enumerate(game.discards[owner]) if pile and pile[-1] != WILD]
        for card, source in sorted(tops):
            if piles := game.piles_taking(card):
                return ("discards", owner, source, piles[0])
    return None


def _wild(game):
    piles = game.piles_taking(WILD)
    if WILD not in game.hands[game.seat] or not piles:
        return None
    aim = next(game.stocks[owner][0] for owner in game.side(game.seat) if game.stocks[owner])
    under = [pile for pile in piles if aim == WILD or game.needs(pile) < aim]
    return ("hand", WILD, _highest(game, under or piles))


def _discard(game):
    if not game.discardable():
        return None
    card = max(game.discardable() - {WILD}, default=WILD)
    piles = game.discards[game.seat]
    equal = [at for at, pile in enumerate(piles) if pile[-1:] == [card]]
    empty = [at for at, pile in enumerate(piles) if not pile]
    one_higher = [at for at, pile in enumerate(piles) if card != WILD and pile[-1:] == [card + 1]]
    fewest = sorted(range(len(piles)), key=lambda at: len(piles[at]))
    return ("discard", card, (equal or empty or one_higher or fewest)[0])


def greedy_move(game):
    steps = (_stock, _numbered_from_hand, _numbered_from_discards, _wild, _discard)
    return next((move for step in steps if (move := step(game))), ("pass",))
