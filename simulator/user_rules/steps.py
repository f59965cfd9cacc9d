"""A game's steps under users' rules: each move, with the hooks round it and all that they ask for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..core import streams
from ..core.game import FIRST_TO_MOVE, Game
from ..core.harness import Harness, forget_moves, harness_of
from ..core.hook_files import Hook, RuleError
from ..core.primitives.hints import assume, out_of_line
from ..core.primitives.structs import address_of, copy_bytes, size_of
from ..core.standings import has_seat
from ..core.state import MAX_PLAYERS, STALLED, WON, Move, State, load_move
from ..core.steps import Steps, digest_of_bytes, finish
from ..core.streams import Stream
from ..core.tabletop import END_GAME, END_ROUND, END_TURN, FIRST_OWN_KIND, MOST_POINTS, HookPoints
from .chains import Call, Chains, count_for, in_order, whole_at
from .legal_moves import Referee, overruler

_TURNS = 1 << 32  # more than any round has
_ACT_IN_A_ROUND = ("move", "after_move", "before_turn", "after_turn", "after_deal")
_RunOn = Callable[[Any, int], None]
_Rescore = Callable[[Any, Move, Any, int], None]  # takes the scores, and the set of seats that score
_TRIAL_SCORES, _KEPT_MEMORY = MAX_PLAYERS, 8 * MAX_PLAYERS  # in the scratch: an index, and an offset in bytes
_MOST_KEPT = size_of(Harness.fields["scratch"]) - _KEPT_MEMORY


class EndlessTurn(RuleError):
    pass


def _rescoring(hook: Hook, call: Call) -> _Rescore:
    unfit = f"{hook.place}: {hook.name}() must return a whole number within ±{MOST_POINTS:,}."

    def rescore(state: State, move: Move, scores: list[int], seats: int) -> None:
        """Each seat's new score comes from everyone's old ones."""
        new = harness_of(state).scratch
        for seat in range(state.players):
            new[seat] = call(state, move, seat, scores[seat]) if has_seat(seats, seat) else scores[seat]
            if abs(new[seat]) > MOST_POINTS:
                raise RuleError(unfit)
        for seat in range(state.players):
            scores[seat] = new[seat]

    return rescore


def _either_way(hooks: Sequence[Hook], steps: Sequence[_Rescore], state_type: Any) -> _Rescore:
    """First tries them backwards, unheard, and undoes what that did to the files' memories and dice."""
    forwards, backwards, start = in_order(steps), in_order(steps[::-1]), state_type.mark.offset
    has_effects = any({"memory", "state", "rng"} & {*hook.arguments} for hook in hooks)
    size = (size_of(state_type) - start) * has_effects
    named = "".join(f"\n  {hook.name}(), at {hook.place}" for hook in hooks)
    cure = f"{named}\nSay which comes later, by writing @rule.score(order={hooks[0].order + 1}) above it."
    if size > _MOST_KEPT:
        raise RuleError(f"These hooks keep too much in memory to be tried in both orders:{cure}")
    unclear = f"The scores depend on the order of these hooks:{cure}"

    def rescore(state: State, move: Move, scores: Any, seats: int) -> None:
        harness, memory = harness_of(state), address_of(state) + start
        scratch, observer, harness.observer = harness.scratch, harness.observer, 0
        copy_bytes(address_of(scratch) + _KEPT_MEMORY, memory, size)
        for seat in range(state.players):
            scratch[_TRIAL_SCORES + seat] = scores[seat]
        backwards(state, move, scores, seats)
        for seat in range(state.players):
            scratch[_TRIAL_SCORES + seat], scores[seat] = scores[seat], scratch[_TRIAL_SCORES + seat]
        copy_bytes(memory, address_of(scratch) + _KEPT_MEMORY, size)
        harness.observer = observer
        forwards(state, move, scores, seats)
        for seat in range(state.players):
            if scores[seat] != scratch[_TRIAL_SCORES + seat]:
                raise RuleError(unclear)

    return rescore


def _rescorer(chains: Chains) -> Call:
    """Hooks run by the `order` that they state, and those of one order must agree either way round.

    A bonus and a doubling give other scores in the other order, and no file knows which others will join it.
    """
    found, stages = [(hook, _rescoring(hook, call)) for hook, call, _, _ in chains.of("score")], []
    for order in sorted({hook.order for hook, _ in found}):
        hooks, steps = zip(*(one for one in found if one[0].order == order), strict=True)
        stages.append(_either_way(hooks, steps, chains.state_type) if steps[1:] else steps[0])
    return in_order(stages)


def _next_seat(state: Any, otherwise: int) -> int:
    seat, state.pending_seat = state.pending_seat, 0
    if state.pending_end & (END_ROUND | END_GAME):
        state.turn_limit = state.turn  # so that no turn begins
    return seat - 1 if seat else otherwise


def _finish_as_asked(state: Any) -> None:
    if state.pending_outcome and state.pending_winners:
        raise RuleError("The game is ended in two ways at once. Call only one of win, tie and lose.")
    finish(state, WON if state.pending_winners else state.pending_outcome or STALLED, state.pending_winners)


def places(chains: Chains, referee: Referee) -> dict[str, Callable[..., Any]]:
    """What a state with rules does at the places that a game's steps leave for them."""
    dealt, passed, ended = map(chains.acting, ("after_deal", "after_turn", "after_round"))
    rescored, fault_of = _rescorer(chains), referee.fault_of
    is_asked_for = any(chains.of(*_ACT_IN_A_ROUND))
    files = len(chains.files) if any("rng" in hook.arguments for hook, _ in chains.hooks) else 0

    def start_dice(state: Any, turn: int) -> None:
        """Afresh for each turn, so that variants meet the same luck even after their play has differed."""
        for file in range(files):
            streams.start(state.dice[file], state.key, streams.RULES + file, state.round * _TURNS + turn)

    def after_deal(state: Any, first: int) -> int:
        state.pending_end = state.asker = state.owed = state.pending_seat = 0
        state.seat = first
        start_dice(state, 0)
        dealt(state, load_move(state.move), first, 0)
        return _next_seat(state, first)

    def after_turn(state: Any, following: int) -> int:
        passed(state, load_move(state.move), state.seat, 0)
        start_dice(state, state.turn)
        if not (is_asked_for and state.pending_end | state.pending_seat):
            return following
        state.pending_end &= ~END_TURN
        return _next_seat(state, following)

    def rescore(state: Any, scores: Any, seats: int) -> None:
        rescored(state, load_move(state.move), scores, seats)

    def after_round(state: Any) -> None:
        ended(state, load_move(state.move), state.seat, 0)
        if state.pending_end & END_GAME:
            _finish_as_asked(state)

    def allows(state: Any, move: Move) -> bool:
        return not fault_of(state, move)

    return {one.__name__: one for one in (after_deal, after_turn, rescore, after_round, allows)}


def _runners(game: Game, points: HookPoints, chains: Chains) -> tuple[_RunOn, _RunOn]:
    """One for any moment, and one that is quicker after one of the game's own moves."""
    go_on, end_turn, end_round, is_decided = (
        points.go_on,
        points.end_turn,
        points.end_round,
        points.is_decided,
    )
    cut_short, opened, measured = (
        game.steps.cut_short,
        chains.acting("before_turn"),
        chains.measuring(by_move=False),
    )
    at_end, opens_turns = points.at_end, any(chains.of("before_turn"))
    is_asked_for = any(chains.of(*_ACT_IN_A_ROUND))

    def is_new_turn(state: Any) -> bool:
        return opens_turns and state.turns_opened != state.row.turns + state.turn

    def open_turn(state: Any) -> None:
        state.turns_opened = state.row.turns + state.turn
        opened(state, load_move(state.move), state.seat, 0)

    @out_of_line
    def do_the_rest(state: Any) -> None:
        while not state.is_over:
            if state.pending_end & END_GAME:
                _finish_as_asked(state)
            elif state.pending_end & END_ROUND or is_decided(state):
                end_round(state)
            elif not state.move_limit:
                cut_short(state)
            elif state.asker:
                return
            elif state.pending_end:
                state.owed = 0
                end_turn(state)
            elif is_new_turn(state):
                open_turn(state)
            elif state.owed:
                kind, state.owed = state.owed, 0
                go_on(state, kind)
            else:
                return
        at_end(state)
        measured(state, load_move(state.move), 0, 0)

    def is_calm(state: Any) -> bool:
        if opens_turns and (state.asker or is_decided(state)):
            return False
        return state.move_limit != 0 and not (is_asked_for and state.pending_end)

    def enter_turn(state: Any) -> None:
        if opens_turns and is_calm(state):
            open_turn(state)
        if not is_calm(state):
            do_the_rest(state)

    def run_on(state: Any, kind: int) -> None:
        """From a move of this kind, or from none, to the next decision."""
        if state.pending_end | state.asker or is_decided(state):
            state.owed = kind
            do_the_rest(state)
        else:
            if kind:
                go_on(state, kind)
            if state.pending_end or not state.move_limit or is_new_turn(state):
                do_the_rest(state)

    def run_on_in_built_in_game(state: Any, kind: int) -> None:
        limit = state.move_limit
        if is_asked_for and (state.pending_end | state.asker or is_decided(state)):
            state.owed = kind
            do_the_rest(state)
        else:
            go_on(state, kind)
            if state.move_limit != limit:  # so the turn is over
                enter_turn(state)

    def run_on_in_own_game(state: Any, kind: int) -> None:
        """Its moves have no sequel, and its turns end by `end_turn`, so that takes a short cut."""
        if state.pending_end == END_TURN and state.move_limit and not state.asker:
            end_turn(state)
            enter_turn(state)
        else:
            run_on(state, 0)

    return run_on, run_on_in_own_game if game.file else run_on_in_built_in_game


def ruled_steps(game: Game, points: HookPoints, chains: Chains, referee: Referee) -> Steps:
    steps, counts = game.steps, bool(game.house_options)  # each seat's moves, and those overruled
    has_zones, is_built_in, has_moves = game.zones is not None, not game.file, any(chains.of("move"))
    are_secret = is_built_in or bool(game.hooks("resample"))  # the moves that the files declare
    base_start, base_cut, base_resample = steps.start, steps.cut_short, steps.resample
    make, card_in, (run_on, follow_move) = points.make, points.card_in, _runners(game, points, chains)
    make_own, before, after = chains.making(), chains.plain("before_move"), chains.acting("after_move")
    measured, resampled, files = chains.measuring(by_move=True), chains.plain("resample"), len(chains.files)
    moves, overruled = (chains.column_start(f"{key}_0") if counts else 0 for key in ("moves", "overruled"))
    follow_own_move = run_on if is_built_in else follow_move
    first_to_move = chains.column_start(FIRST_TO_MOVE)

    def start(state: Any) -> None:
        base_start(state)
        run_on(state, 0)
        whole_at(address_of(state) + first_to_move).value = state.seat

    def apply(state: Any, move: Move) -> None:
        seat, card, kind = state.seat, card_in(state, move), move.kind
        if moves:
            count_for(state, moves, seat)
        if has_moves:
            state.hidden_from = ~(1 << seat) if are_secret and kind >= FIRST_OWN_KIND else 0
        measured(state, move, seat, card)
        before(state, move, seat, card)
        if is_built_in and kind < FIRST_OWN_KIND:
            make(state, move)
            # The move was legal, so nothing was pending. After an idle hook that is not tested again.
            assume(state.pending_end == 0)
            assume(state.asker == 0)
            after(state, move, seat, card)
            follow_move(state, kind)
        else:
            harness_of(state).may_make, state.asker = not state.asker, 0
            make_own(state, move, seat, card)
            harness_of(state).may_make, kind, state.owed = False, state.owed, 0
            after(state, move, seat, card)
            follow_own_move(state, kind)

    @out_of_line
    def cut_short(state: Any) -> None:
        """Only the cap on a turn's moves comes here."""
        if state.move.kind >= FIRST_OWN_KIND:
            raise EndlessTurn
        base_cut(state)
        run_on(state, 0)

    def resample(state: Any, seat: int, stream: Stream) -> None:
        base_resample(state, seat, stream)
        for file in range(files):
            # The stream stays as the base game leaves it, so that an idle rule changes no imagined world.
            streams.start(state.dice[file], stream.state, streams.RULES + file, 0)
        harness_of(state).actor = has_zones  # a hook may move the cards that have just been dealt
        resampled(state, load_move(state.move), seat, 0)
        harness_of(state).actor = 0
        forget_moves(harness_of(state))

    return replace(
        steps,
        start=start,
        move_count=referee.move_count,
        move_at=referee.move_at,
        broken_rule=referee.fault_of,
        apply=apply,
        cut_short=cut_short,
        resample=resample,
        digest=digest_of_bytes,
        worth=chains.paying() or steps.worth,
        value=chains.valuing() or steps.value,
        overrule=overruler(referee, points, apply, overruled),
    )
