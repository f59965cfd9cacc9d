from pig import bank, game, hold

@game.strategy
def shy(view):
    return bank() if view.pot >= 10 else hold(view)
