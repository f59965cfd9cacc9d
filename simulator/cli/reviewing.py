"""The commands about one game or position at a time."""

import sys
from typing import Annotated

from ..core.errors import InputError, StrategyError
from . import flags
from .flags import Text, Texts, argument, flag, strategy_flag, switch
from .output import say, say_json


def replay(
    folder: flags.RunFolder,
    table: Annotated[int | None, flag("Default 0, or any in a search.", "N")] = None,
    deal: Annotated[int | None, flag("The game's deal.", "N")] = None,
    seating: Annotated[int | None, flag("Default 0, or any in a search.", "N")] = None,
    lost_by: Annotated[Text, flag("The first game that it lost.", "LABEL")] = None,
    outcome: Annotated[Text, flag("The first that was won, drawn, lost, stalled or capped.")] = None,
    longest: Annotated[bool, switch("--longest", "The game with the most turns.")] = False,
    jsonl: Annotated[bool, switch("--jsonl", "Print one JSON event a line.")] = False,
    review: Annotated[Text, flag("Only the decisions that cost this player most.", "LABEL")] = None,
    position: Annotated[Text, flag("Only the position before this turn, for `advise`.", "TURN")] = None,
    round: Annotated[Text, flag("Of --position, in a match. Default 0.", "N")] = None,
    html: Annotated[Text, flag("Write a page that steps through it.", "FILE")] = None,
    json: flags.Json = False,
    no_jit: flags.NoJit = False,
) -> None:
    """Tell one game turn by turn, by default a typical one. This runs the run's saved strategy files."""
    from ..runs import replay as replays

    asked = {"--jsonl": jsonl, "--position": position is not None}
    asked |= {"--review": review is not None} if html is None else {"--html": True}
    if len(given := [name for name, is_given in asked.items() if is_given]) > 1:
        raise InputError(f"{' and '.join(given)} each say what to print. Keep one.")
    if (json and given != ["--review"]) or (round is not None and position is None):
        raise InputError("--json goes with --review, and --round with --position. For events, use --jsonl.")
    query = replays.Query(table, deal, seating, lost_by, outcome, longest, review)
    game = replays.replay(folder, query, not no_jit)
    if html is not None:
        say(f"Wrote {game.write_html(html, review or lost_by)}.")
    elif review is not None:
        reviewed = game.review(review)
        say(game._title, sys.stderr if json else sys.stdout)
        say_json(reviewed.summary) if json else say(reviewed.text)
    elif position is not None:
        say(game.position(position, round or 0))
    elif jsonl:
        for event in game.events:
            say_json(event)
    else:
        say(game.story)
    if game.fault:
        raise StrategyError(game.fault)


def advise(
    position: Annotated[str, argument("A position file.", "POSITION.toml")],
    strategies: Annotated[
        Texts, strategy_flag("Who plays on, from your seat. The last fills the rest.")
    ] = None,
    precision: Annotated[Text, flag("Play until each chance is known to ± this many points.", "P")] = None,
    seed: flags.Seed = None,
    jobs: flags.Jobs = None,
    json: flags.Json = False,
) -> None:
    """Say what to play: the chance of winning, or the payoff, after each move of a position.

    `cardsim new GAME FILE --kind position` writes a position to fill in.
    """
    from ..review import advice as advising
    from ..system.progress import saying_if_slow
    from .cards import show_advice

    with saying_if_slow("Playing on from the position"):
        advice = advising.advise(position, strategies, precision=precision, seed=seed, jobs=jobs)
    if json:
        return say_json(advice.summary)
    say("\n".join(advice.table[1:]))
    show_advice(advice)


def play(
    game: flags.GameName,
    strategies: Annotated[Texts, strategy_flag("Who plays, in order. `me` is you.")] = None,
    players: flags.PlayerCount = None,
    rules: flags.RuleSettings = None,
    files: flags.RuleFiles = None,
    seed: Annotated[Text, flag("The deal. Default: a random one.", "N")] = None,
    new: Annotated[bool, switch("--new", "Deal again, though a game is unfinished.")] = False,
    memory_aid: Annotated[bool, switch("--memory-aid", "Keep showing cards once seen.")] = False,
) -> None:
    """Play a game at the keyboard. The same command goes on with an unfinished one."""
    from ..review.human_game import HumanGame
    from ..studies.games import open_game
    from ..studies.values import parse_pairs
    from .keyboard import play_at_keyboard

    settings = parse_pairs(rules or [], "stock=10")
    human_game = HumanGame(open_game(game, files), strategies or [], players, settings)
    play_at_keyboard(human_game, seed, new, memory_aid)


COMMANDS = (replay, advise, play)
