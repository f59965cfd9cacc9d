"""The `cardsim` command, and its exit status."""

import logging
import os
import sys
from typing import Annotated

import typer

from ..engine.errors import CardsimError, InputError
from . import authoring, playing, reading

app = typer.Typer(
    help="A Monte Carlo strategy simulator for the card games Skip-Bo and Santoska.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        "token_normalize_func": lambda name: name.lower().replace("_", "-"),
    },
)
for command in (*playing.COMMANDS, *reading.COMMANDS, *authoring.COMMANDS):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"cardsim {version('cardsim')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def exit_status() -> int:
    try:
        app(prog_name="cardsim")
    except SystemExit as ending:
        return int(ending.code or 0)
    except KeyboardInterrupt:
        return 130
    except (CardsimError, OSError) as error:
        from .output import say

        say(f"Error: {error}", sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def main() -> None:
    # Our arrays are small, and idle BLAS threads spin on the cores that play.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator holds on to freed memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    logger = logging.getLogger("cardsim")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = exit_status()
    try:
        sys.stdout.flush()
    except OSError as error:
        status = status if isinstance(error, BrokenPipeError) else status or 1
    # A thread may be stuck in a strategy or deep in the compiler, so the interpreter is not torn down.
    os._exit(status)
