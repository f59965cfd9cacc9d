"""Tries users' rules and games: that they end, that they compile to what they say, and their defaults."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..compiler.cache import remembered
from ..core.primitives.structs import Address, call
from ..core.state import CAPPED, Move, load_move
from ..play.batch import Batch, Setup
from ..play.faults import UNLIKE_PYTHON, GameFault, RuleFault
from ..players.fingerprint import fingerprint
from ..players.learner.strategy import learners_in
from .strategies import play_checked
from .trials import SECONDS, differences, in_time, random_player, trial_deals, try_once, with_quick_players

_LAST_DIGITS = 1e-12  # in which NumPy's functions may differ when compiled
_FEWEST_DEALS = 10  # from which to say that games never end
_LOOKING = ("scene", "view", "value", "measure", "resample", "move")


def _players_code(setup: Setup) -> object:
    return [(fingerprint(one.strategy.original), one.strategy.values, one.traits) for one in setup.players]


def _positions(setup: Setup, deal: int, plain_rules: bool) -> list[tuple[Move, bytes]]:
    """Each with the move that led to it."""
    batch, positions = Batch(setup, range(deal, deal + 1), plain_rules=plain_rules), []

    def decide(code: Address, address: Address) -> int:
        positions.append((load_move(batch.state.move), bytes(batch.state)))
        return call(code, address)

    for strategy in {player.strategy for player in setup.players}:
        batch.intercept(strategy, decide)
    batch.play()
    return [*positions, (load_move(batch.state.move), bytes(batch.state))]


def _suspects(setup: Setup, deal: int, column: str) -> str:
    """The hooks that ran just before the two games parted."""
    game = setup.game
    hooks = game.hooks()
    pairs = zip(_positions(setup, deal, False), _positions(setup, deal, True), strict=False)
    moves = [game.narrator.call(move) for (move, ours), (_, theirs) in pairs if ours != theirs]
    measures = [one for one in hooks if one.kind == "measure" and column.startswith(one.name)]
    made = [one for one in hooks if one.kind == "move" and moves and moves[0].startswith(f"{one.name}(")]
    found = measures * (len(moves) < 2) + made + [one for one in hooks if one.kind not in _LOOKING]
    return "; ".join(hook.place for hook in (found or hooks)[:3])


def _refuse_unlike_python(asked: Setup, share: float) -> str:
    setup = with_quick_players(asked, random_player(asked.game))
    compiled = Batch(setup, trial_deals(share))
    try:
        play_checked(compiled, share * SECONDS)
    except GameFault:
        if setup == asked:
            raise
        if not compiled.played:  # nobody has asked for this game
            return ""
    plain = play_checked(Batch(setup, compiled.played, plain_rules=True), share * SECONDS)
    for deal, name, ours, theirs in differences(compiled.columns(), plain.columns(), _LAST_DIGITS):
        what = f"in deal {deal}, {name} is {ours} and not {theirs}"
        raise RuleFault(f"{_suspects(setup, deal, name)}: {what}. {UNLIKE_PYTHON}", deal, 0)
    return ""


def compare_rules(setup: Setup) -> None:
    """Plays compiled and as plain Python, once for each setting of the rules and the traits."""
    if setup.game.files:
        setting = repr((dict(setup.rules), setup.traits_in(0), setup.seed))
        trial = partial(_refuse_unlike_python, setup.only(0))
        try_once(setup.game, setup.game, setting, _players_code(setup), trial)


def _never_ends(setup: Setup, jit: bool) -> bool:
    deals = in_time(trial_deals(), _FEWEST_DEALS)
    batches = (play_checked(Batch(setup, range(deal, deal + 1), jit)) for deal in deals)
    return all((batch.columns()["outcome"] == CAPPED).all() for batch in batches)


def refuse_endless(setup: Setup, jit: bool = True) -> None:
    game = setup.game
    if not _never_ends(setup, jit):
        return
    if any(learners_in(one.strategy) for one in setup.players):  # they may have learned to wait
        players = tuple(replace(one, strategy=random_player(game)) for one in setup.players)
        if not _never_ends(replace(setup, players=players), jit):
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
    players = tuple(
        replace(
            one,
            strategy=one.strategy if one.strategy.is_built_in else random_player(game),
            traits={key: one.traits[key] for key in one.traits.keys() - own},
        )
        for one in setup.players
    )
    setups = (replace(setup, game=one, rules=rules, players=players) for one in (game, game.base))
    try:
        ruled, plain = (play_checked(Batch(one, trial_deals()), SECONDS).columns() for one in setups)
        if not differences(ruled, plain):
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
    setup = setup.only(0)

    def trial() -> str:
        if endless:
            refuse_endless(setup)
        return _unlike_base_game(setup)

    files = [file.typed for file in setup.game.files]
    key = files, _players_code(setup), dict(setup.rules), setup.seatings, setup.seed, endless
    return remembered(setup.game, repr(key), trial)
