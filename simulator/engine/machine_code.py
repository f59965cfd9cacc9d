from .fingerprint import fingerprint
from .native import native


def kernel_code(game):
    return native(game.kernel, game.name, "kernel", f"the {game.title} engine")


def strategy_code(strategy, label):
    return native(strategy.entry, strategy.game.name, fingerprint(strategy), strategy.name)
