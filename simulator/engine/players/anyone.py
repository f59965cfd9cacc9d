from typing import Any

from ..core.moves import Move
from ..core.streams import Random


def random(view: Any, rng: Random) -> Move:
    """Makes any legal move, each as likely as the next."""
    return view.legal_move(rng.below(view.legal_move_count))  # type: ignore[no-any-return]
