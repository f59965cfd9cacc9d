"""The `cardsim` command and its subcommands."""

from collections import defaultdict
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from ..system.stdout import only_results
from . import authoring, optimising, reviewing, running
from .flags import with_flags
from .output import warn

_DATA_FLAGS = {"--json", "--jsonl", "--position"}


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        """Where the output is for a program to read, what users' code prints is kept out of it."""
        given = {one.opts[0] for one in self.params if ctx.params.get(one.name) not in (None, False)}
        if given & _DATA_FLAGS or self.name == "export":
            ctx.obj.enter_context(only_results())
        return super().invoke(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The last of a repeated flag counts, as scripts expect. Whoever expected both is told."""
        single = {name: one.opts[0] for one in self.params if _takes_one_value(one) for name in one.opts}
        given = defaultdict(list)
        for word, following in zip(args, [*args[1:], ""], strict=False):
            name, equals, value = word.partition("=")
            if flag := single.get(_normal(name)):
                given[flag].append(value if equals else following)
        ctx.allow_extra_args = True
        if rest := super().parse_args(ctx, args):
            ctx.fail(
                f"Nothing takes {' '.join(rest)!r}. A space ends a value, so put quotes round one that has "
                'spaces, as in --vary "stock=10, 20". For several values, repeat the flag, as in -s A -s B.'
            )
        for flag, values in given.items():
            if len(set(values)) > 1:
                cure = " For a table each, use --vary players=A,B." if flag == "--players" else ""
                warn(f"{flag} takes one value, and only the last counts: {values[-1]}.{cure}")
        return rest


def _takes_one_value(parameter: Any) -> bool:
    return parameter.param_type_name == "option" and not (parameter.multiple or parameter.is_flag)


def _normal(name: str) -> str:
    return name.lower().replace("_", "-")


app = typer.Typer(
    help="A Monte Carlo strategy simulator for Skip-Bo, Santoska and card games of your own.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        "token_normalize_func": _normal,
    },
)
for command in (*running.COMMANDS, *optimising.COMMANDS, *reviewing.COMMANDS, *authoring.COMMANDS):
    app.command(cls=_Command)(with_flags(command))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cardsim {version('cardsim')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, help="Show the version.")


@app.callback()
def _options(version: Annotated[bool, _VERSION] = False) -> None:
    pass
