"""One game of a run, played again: its story, its positions, its review and its page."""

from dataclasses import dataclass
from pathlib import Path

from reports.words.text import counted, listed

from ..checks.leaks import Leak
from ..core.errors import InputError, match_name
from ..core.options import Option
from ..core.scene import Event
from ..core.standings import seats_in
from ..play.drawing import wrap
from ..system.files import write_whole
from .evaluator import Evaluator, with_good_players
from .mistakes import Review, review_of, reviewer
from .page import game_page
from .position_files import position_text, positions_of
from .story import Story, payoffs_of

_IN_EVERY_PAGE = b'<script id="game" type="application/json">'


@dataclass(frozen=True)
class Replay:
    """One game, played again."""

    events: list[Event]  # as `--jsonl` prints them
    fault: str | None  # what a strategy did wrong, if that ended the game
    _title: str
    _story: Story

    @property
    def story(self) -> str:
        """The game, turn by turn."""
        lines, result = [self._title, *self._story.lines()], self.events[-1]
        if not self.fault:
            names = [f"{name} (seat {seat})" for seat, name in enumerate(self._story.names)]
            winners = listed(names[seat] for seat in seats_in(result["winners"]))
            who = f"Winner: {winners}." if winners else "No winner."
            lines += wrap(payoffs_of(self._story, names), indent=0)
            lines.append(f"Outcome: {result['outcome']}, after {counted(result['turns'], 'turn')}. {who}")
        return "\n".join(lines)

    def position(self, turn: int | str, round: int | str = 0) -> str:
        """What the player knew as that turn began, as a position file."""
        positions_of(self._story.game)
        states = [decision.state for decision in self._story.decisions]
        if not states:
            raise InputError("Nobody made a move in this game.")
        number = Option("round", 0, "", 0, states[-1].round).whole(round)
        states = [state for state in states if state.round == number]
        number = Option("The turn", 0, "", 1, max((state.turn for state in states), default=1)).whole(turn)
        for state in (state for state in states if state.turn == number):
            return position_text(self._story.setup, state)
        raise InputError(f"Nobody made a move in turn {number}.")

    def _seat_of(self, label: str | None) -> int:
        """Of several, the first that did worst."""
        names = self._story.names
        wanted = names if label is None else [match_name(label, names, "label")]
        seats = (seat for seat, name in enumerate(names) if name in wanted)
        return min(seats, key=lambda seat: self._story.game.steps.worth(self._story.state, seat))

    def review(self, label: str) -> Review:
        """The few decisions that cost this player most."""
        return review_of(self._story, self._seat_of(label))

    def _page(self, label: str | None = None, is_quick: bool = True) -> str:
        """A quick one has a rough curve, and no review."""
        story, seat = self._story, self._seat_of(label)
        try:
            evaluator = (
                Evaluator(with_good_players(story.setup, may_train=False)) if is_quick else reviewer(story)
            )
        except Leak as leak:
            return game_page(story, self._title, leak, seat, None)
        review = None if is_quick else review_of(story, seat, evaluator)
        return game_page(story, self._title, evaluator, seat, review)

    def write_html(self, file: str | Path, label: str | None = None) -> Path:
        """Writes a page that steps through the game. It follows this player, or else the first who lost."""
        path = Path(file).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The page must end in .html, as in {path.stem or 'game'}.html.")
        if path.is_file() and path.stat().st_size and _IN_EVERY_PAGE not in path.read_bytes():
            raise InputError(f"{path} is there already, and is not a replay's page. Give another name.")
        write_whole(path, self._page(label, is_quick=False).encode())
        return path
