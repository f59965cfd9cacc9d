"""Tries users' rules and games before their games count."""

import time
from contextlib import suppress
from dataclasses import replace

from ..compiler.cache import remembered
from ..core.state import CAPPED
from ..play import watch
from ..play.batch import Batch, Setup
from ..play.watch import GameFault, RuleFault
from ..players.fingerprint import fingerprint
from .rule_comparing import first_difference
from .strategies import random_player

_DEALS = 50
_FEWEST_DEALS = 10  # from which to say that games never end
_SECONDS = 0.3


def _played(setup: Setup) -> Batch:
    batch = Batch(setup, range(_DEALS))
    watch.play(batch, _SECONDS)
    return batch


def _never_ends(setup: Setup, jit: bool) -> bool:
    """Games that run on to a cap are slow, so the clock may only add to the fewest deals."""
    deadline = time.monotonic() + _SECONDS
    for deal in range(_DEALS):
        if deal >= _FEWEST_DEALS and time.monotonic() > deadline:
            break
        watch.play(batch := Batch(setup, range(deal, deal + 1), jit))
        if (batch.columns()["outcome"] != CAPPED).any():
            return False
    return True


def refuse_endless(setup: Setup, jit: bool = True) -> None:
    game = setup.game
    if not _never_ends(setup, jit):
        return
    with suppress(GameFault):  # a strategy may need the rule files
        if game.house_options and _never_ends(replace(setup, game=game.base), jit):
            return
    files = game.rule_files if game.house_options else [game.file] if game.file else []
    kinds = ("forbid", "move", "after_move", "after_deal", "before_turn", "after_turn", "after_round")
    places = [hook.place for file in files for hook in file.hooks if hook.kind in kinds]
    if places:
        cure = (
            "Can these players win under these rules?" if game.house_options else "Is table.win(seat) called?"
        )
        message = f"the game never ends: all that were tried ran on to a cap. {cure}"
        raise RuleFault(f"{'; '.join(places[:3])}: {message}", 0, 0)


def _unlike_base_game(setup: Setup) -> str:
    game = setup.game
    if not game.house_options or not all(game.house_options.values()):
        return ""
    own = {name for names in game.house_options.values() for name in names}
    rules = {**setup.rules, **{option.name: option.default for option in game.options if option.name in own}}
    # A user's strategy may need the rule that is now off.
    players = [
        replace(
            one,
            strategy=one.strategy if one.strategy.is_built_in else random_player(game),
            traits={key: one.traits[key] for key in one.traits.keys() - own},
        )
        for one in setup.players
    ]
    setup = replace(setup, rules=rules, players=tuple(players))
    try:
        if not first_difference(_played(setup), _played(replace(setup, game=game.base))):
            return ""
    except GameFault:  # nobody has asked for these settings
        return ""
    named = " or ".join(file.typed for file in game.rule_files)
    return (
        f"With its options at their defaults, {named} does not play as {game.title} alone does, "
        "so a comparison with the defaults is none with the usual rules. Make each default mean no change."
    )


def try_rules(setup: Setup, endless: bool = True) -> str:
    """Gives any warning, and raises `RuleFault`: with `endless`, also if no game ends."""
    setup = replace(setup, seatings=setup.seatings[:1])

    def trial() -> str:
        if endless:
            refuse_endless(setup)
        return _unlike_base_game(setup)

    players = [(fingerprint(one.strategy.original), one.strategy.values, one.traits) for one in setup.players]
    key = (
        [file.typed for file in setup.game.files],
        players,
        dict(setup.rules),
        setup.seatings,
        setup.seed,
        endless,
    )
    return remembered(setup.game, repr(key), trial)
