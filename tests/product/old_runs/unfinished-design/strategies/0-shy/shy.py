import nerve
from pig import bank, game, hold

@game.strategy
def shy(view):
    return bank() if view.pot >= nerve.AT else hold(view)
