"""Notices when a user's own `strategies.py` or `reports.py` hides our package of that name."""

from importlib.util import find_spec
from pathlib import Path

from ..core.errors import InputError


def refuse_shadowing() -> None:
    home = Path(__file__).resolve().parents[2]
    for name in ("strategies", "reports"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise InputError(
                f"{spec.origin} hides cardsim's own package {name!r}. "
                "Rename it, or start Python from another folder."
            )
