"""cardsim from Python. What this module, `simulator.skipbo`, `simulator.santoska`, `simulator.kit` and
`simulator.vectors` list in `__all__` is public, and keeps working in later releases. Nothing else is.
"""

# ruff: noqa: F405
CODE_ROLE = "kernel"  # see core/primitives/hints.py
TYPE_CHECKING = False  # importing `typing` would delay the command's handling of Ctrl-C

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Imports late, so that `--help` and strategy files start quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'simulator' has no attribute {name!r}")
        from .loading.origins import refuse_shadowing

        refuse_shadowing()
        from . import api

        globals()[name] = getattr(api, name)  # a strategy may ask for `observe` at every decision
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Advice",
    "CardsimError",
    "Decision",
    "Design",
    "InputError",
    "Interrupted",
    "Learned",
    "Playtest",
    "Replay",
    "Review",
    "RuleError",
    "Run",
    "StrategyError",
    "Tuned",
    "Withdrawn",
    "advise",
    "check",
    "compare",
    "design",
    "env",
    "export",
    "learn",
    "load",
    "new",
    "observe",
    "open_run",
    "playtest",
    "replay",
    "report",
    "resume",
    "rules",
    "run",
    "strategies",
    "study",
    "tournament",
    "tune",
]
