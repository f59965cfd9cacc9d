"""`greedy`, step by step as docs/games/santoska.md has it, on the referee's cards."""

from .referee import equal_neighbours, value_of


def estimate(known, cell, unknown=6):
    if cell not in known:
        return unknown
    return 0 if equal_neighbours(known, cell) else value_of(known[cell])


def gain(game, known, card, column, unknown=6):
    changed = known | {(game.level[game.seat], column): card}
    return sum(estimate(known, cell, unknown) - estimate(changed, cell, unknown) for cell in changed)


def _best_cell(game, known, card):
    gains = [gain(game, known, card, column) for column in range(game.rules["columns"])]
    return gains.index(max(gains)), max(gains)


def _level_is_done(game, known):
    row = [(game.level[game.seat], column) for column in range(game.rules["columns"])]
    low = all(cell in known for cell in row) and sum(estimate(known, cell) for cell in row) <= 2 * len(row)
    return low or game.turns_on_level[game.seat] >= 3 * len(row)


def greedy_move(game):
    known, legal = game.known_grid(game.seat), game.legal_moves()
    done, stopped = _level_is_done(game, known), game.stopper is not None
    if ("stop",) in legal and game.on_top_level() and done:
        return ("stop",)
    if ("carry_on",) in legal:
        return ("carry_on",)
    if ("arriba",) in legal and (done or stopped) and not (stopped and game.rules["arriba_costs_turn"]):
        return ("arriba",)
    if ("draw",) in legal:
        column, best = _best_cell(game, known, game.open_pile[-1])
        return ("take", column) if best >= 3 else ("draw",)
    column, best = _best_cell(game, known, game.held)
    return ("place", column) if best >= 1 else ("throw",)
