"""The commands that search: for a game's faults, for rules, for parameters, or for a learner's weights."""

from typing import Annotated

from . import flags
from .flags import Text, Texts, argument, flag, strategy_flag


def playtest(
    game: flags.GameName,
    *,
    strategies: Annotated[Texts, strategy_flag("A player to add to the ladder. Repeatable.")] = None,
    files: flags.RuleFiles = None,
    players: Annotated[Text, flag("Default: the fewest.", "N")] = None,
    rules: flags.RuleSettings = None,
    effort: Annotated[Text, flag("How long it trains and plays. Default 0.3.", "E")] = None,
    seed: flags.Seed = None,
    pace: flags.PaceFlags,
    out: flags.Out = None,
    how: flags.HowFlags,
) -> None:
    """Find what is wrong with a game. It needs no strategy, and takes a few minutes.

    Example: cardsim playtest my_game.py --players 3
    """
    from ..playtesting.plan import plan_playtest
    from ..runs.execute.runner import play_plan
    from .results import show_playtest

    given = {"game": game, "with": files, "players": players, "strategies": strategies, "seed": seed}
    given |= {"effort": effort, **vars(pace), **flags.rules_and_vary(rules, None)}
    plan = plan_playtest(how.execution.limited(given))
    command = flags.repeatable_command(seed, plan.study.seed)
    show_playtest(lambda: play_plan(plan, out, how.execution, command), how.json)


def design(
    game: flags.GameName,
    *,
    want: Annotated[Texts, flag("MEASURE=A..B, 'MEASURE<X' or 'MEASURE>X'. Repeatable.", "WANT")] = None,
    most: Annotated[Text, flag("Rank by this, the highest first.", "M")] = None,
    least: Annotated[Text, flag("Rank by this, the lowest first.", "M")] = None,
    vary: Annotated[Texts, flag("What may change. Default: the game's usual options.", "KEY=VALUES")] = None,
    rules: flags.RuleSettings = None,
    strategies: Annotated[Texts, strategy_flag("A player, the best first. Repeatable.")] = None,
    files: flags.RuleFiles = None,
    players: flags.PlayerCount = None,
    budget: Annotated[Text, flag("Games to spend. Default 600k, or fewer among learners.", "N")] = None,
    effort: flags.Effort = None,
    seed: flags.Seed = None,
    pace: flags.PaceFlags,
    out: flags.Out = None,
    how: flags.HowFlags,
) -> None:
    """Search the rules for what you want, and recommend a few settings.

    Measures: minutes, turns, skill, even, first_seat, stalls, comeback, long_game, the game's and your own.
    A game that is played together has win_rate.

    Example: cardsim design santoska --players 4 --want minutes=25..35 --want "stalls<1" --most skill
    """
    from ..optimise.design import play_design
    from ..optimise.question import ask
    from .results import show_design

    given = {"game": game, "with": files, "players": players, "strategies": strategies or None, "seed": seed}
    given |= {"want": want, "most": most, "least": least, "budget": budget, "effort": effort, **vars(pace)}
    question = ask(how.execution.limited(given | flags.rules_and_vary(rules, vary)))
    command = flags.repeatable_command(seed, question.study.seed)
    show_design(lambda: play_design(question, out, how.execution, command), how.json)


def tune(
    game: flags.GameName,
    strategy: Annotated[str, argument("A strategy: NAME or FILE.py[:param=value,...].", "SPEC")],
    against: Annotated[Texts, flag("An opponent; default greedy. Repeatable.", "SPEC")] = None,
    games: Annotated[str, flag("The games to spend on the search.", "N", "--games", "--budget")] = "1M",
    test_games: Annotated[str, flag("Fresh games a table to measure the result.", "N")] = "40k",
    only: Annotated[Texts, flag("The parameters to tune; default all. Repeatable.", "A,B")] = None,
    spread: Annotated[str, flag("The first step, as a share of each range: up to 1.", "S")] = "0.2",
    files: flags.RuleFiles = None,
    players: flags.PlayerCount = None,
    rules: flags.RuleSettings = None,
    vary: flags.Vary = None,
    seed: flags.Seed = None,
    out: flags.Out = None,
    jobs: flags.Jobs = None,
    no_jit: flags.NoJit = False,
    json: flags.Json = False,
) -> None:
    """Search a strategy's parameters, and measure the result on fresh deals."""
    from ..optimise import tune as tuning
    from ..studies.games import open_game
    from .results import show_tuned

    tuned = tuning.tune(
        game,
        strategy,
        against or None,
        with_=files,
        games=games,
        test_games=test_games,
        only=only,
        spread=spread,
        players=players,
        **flags.rules_and_vary(rules, vary),
        seed=seed or 0,
        out=out,
        jobs=jobs,
        jit=not no_jit,
    )
    show_tuned(tuned, tuning.opponents_in(open_game(game), against or None), json)


def learn(
    game: flags.GameName,
    file: Annotated[str, argument("Where to save it, such as mine.npz.", "FILE")],
    against: Annotated[Text, flag("Learn to beat this player. Default: it plays itself.", "SPEC")] = None,
    effort: Annotated[str, flag("How long it trains: 1 is about a minute.", "E")] = "1",
    files: flags.RuleFiles = None,
    players: Annotated[Text, flag("Default: the fewest.", "N")] = None,
    rules: flags.RuleSettings = None,
    vary: Annotated[Texts, flag("Learn all these values of a rule, or of players.", "KEY=VALUES")] = None,
    seed: flags.Seed = None,
    jobs: flags.Jobs = None,
    json: flags.Json = False,
) -> None:
    """Train a player from the rules alone, and save it. Seat it with -s FILE."""
    from ..learning import learn as learning
    from .output import say_json, say_wrapped

    given = {"with_": files, "players": players, **flags.rules_and_vary(rules, vary), "jobs": jobs}
    learned = learning.learn(game, file, against=against, effort=effort, seed=seed or 0, **given)
    say_json(learned.summary) if json else say_wrapped(learned.text)


COMMANDS = (playtest, design, tune, learn)
