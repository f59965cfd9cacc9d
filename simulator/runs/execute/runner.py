"""Plays whatever a run folder still lacks. Every command that plays comes through here."""

from dataclasses import replace
from pathlib import Path

from ...core.errors import CardsimError, InputError, StrategyError, log
from ...core.game import Game
from ...play.learners import recall_weights
from ...studies.exploits import check_plan
from ...studies.plan import Plan
from ...studies.tables import usual_tables
from ...system.execution import Execution
from ...system.files import writing
from ...system.interrupts import interruptible
from ...system.progress import saying_if_slow
from ..read.ledger import Ledger
from ..read.run import Run, with_pace
from ..saved_code import changes_since, saved_code
from ..store import folder as folders
from ..store.folder import note_as_latest, set_report_aside, set_run_aside
from ..store.log import Log, resume_command
from ..store.notes import Fault, Notes, read_notes
from ..store.record import Record, record_of
from .chunks import Pool
from .reuse import covering, held_for, record_in
from .session import Session, WrongGames
from .sizing import settled


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a run. `run` holds the results so far, which are saved."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Interrupted. Go on with: {resume_command(run.folder)}")
        self.run = run


class Withdrawn(StrategyError):
    """A tournament was played to its end without its faulty entrants. `run` holds the results."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def _refuse_mixing(session: Session) -> None:
    if changed := session.first_changed():
        other_way = f" They were played {'with' if session.notes.plain else 'without'} --no-jit."
        raise InputError(
            f"{changed} no longer plays the games that {session.folder} holds, and the games must not mix."
            f"{other_way if session.notes.plain == session.how.jit else ''} Start a new run."
        )


def _warn_of_unseen_changes(session: Session) -> None:
    names = session.python_names
    if session.suspects and (names or session.notes.plain or not session.how.jit):
        session.keep_warning(
            f"This run was resumed, and has games played {f'by {names}' if names else 'with --no-jit'}. "
            "A few were played again and agreed, "
            "but a change to a file or program that a strategy uses cannot be ruled out."
        )


def _play(session: Session, pool: Pool, resuming: bool = False, is_part: bool = False) -> Run:
    """Call with the folder locked and its study written."""
    folder, record = session.folder, session.record
    if not is_part:
        note_as_latest(folder)
    games = Log(folder, record.fingerprint)
    with saying_if_slow("Reading the run", session.how.progress):
        ledger = Ledger(record, games, session.notes.withdrawn)
    for problem in games.problems("Any games that the run lacks are played again."):
        log.warning(problem)
    if ledger.surplus and not is_part:
        log.info(
            f"{folder} holds {ledger.surplus:,} more games than asked for. "
            "They are left out here; `cardsim report` uses them all."
        )
    if ledger.complete and not is_part:
        # Whoever asks for --no-jit is waiting for a print or a breakpoint.
        again = " To watch a game again: cardsim replay latest --deal 0 --no-jit"
        is_unchecked = (
            record.study.get("exploits") and not (folder / folders.EXPLOITS / folders.RECORD).exists()
        )
        but = ", but for the check for cheap tricks" if is_unchecked else ""
        log.info(f"{folder} is already complete{but}.{'' if session.how.jit else again}")
    elif resuming and ledger.games:
        _refuse_mixing(session)
        _warn_of_unseen_changes(session)
    try:
        session.fill(pool, games, ledger)
    except WrongGames as error:
        session.start_again(str(error))
        return _play(session, pool, is_part=is_part)
    except KeyboardInterrupt:
        raise Interrupted(Run(folder, record, ledger, session.new_games)) from None
    except InputError:
        raise
    except (OSError, CardsimError) as error:
        raise CardsimError(f"{error} What was saved is safe. Go on with: {resume_command(folder)}") from error
    run = Run(folder, record, ledger, session.new_games)
    run._code = session.code if session.how.jit else None
    if withdrawals := session.notes.withdrawals(folder):
        raise Withdrawn("\n".join(withdrawals), run)
    return run


def _why_anew(session: Session, held: Record, notes: Notes) -> str | None:
    """Plain Python can read files and start programs unseen, so no fingerprint vouches for its games."""
    if not session.how.jit:
        return "--no-jit plays every game anew."
    if names := session.python_names:
        return f"The games of plain Python, such as {names}, are always played anew."
    if held.fingerprint != session.record.fingerprint:
        return f"The {'tournament' if held.study['kind'] == 'tournament' else 'study'} has changed."
    if notes.has_wrong_games:
        return "Compiled code had played other games than its Python does, so they are played anew."
    if notes.plain:
        return "Games that were played with --no-jit are not reused."
    changed = session.first_changed()
    return changed and f"{changed} no longer plays the games that were logged, so they are played anew."


def _play_into(
    folder: Path, plan: Plan, record: Record, how: Execution, is_part: bool = False, resuming: bool = False
) -> Run:
    # The notes start afresh: asking again gives every entrant another chance.
    withdrawn = {spec: Fault(message) for spec, message in plan.study.unloadable.items()}
    for fault in withdrawn.values():
        log.info(f"Withdrawing an entrant that does not load. The others play on. {fault.message}")
    record = record_in(folder, record, plan)
    session = Session(
        folder, record, folders.Code(plan.study.game, plan.sources), how, Notes(withdrawn=withdrawn)
    )
    with session.open_pool() as pool, writing(folder):
        held = folders.held_record(folder) if is_part else held_for(folder, record, plan)
        if held:
            recall_weights(folder)
            notes = read_notes(folder, held.command)
            if resuming and held.fingerprint == record.fingerprint:
                session.notes = notes
                if not held.is_comparable:  # it is about to get our fingerprints
                    _refuse_mixing(session)
            elif why := _why_anew(session, held, notes):
                set_run_aside(folder, why)
                held = None
            else:
                session.notes = replace(notes, withdrawn=withdrawn, differing={})
        folders.write_study(folder, covering(record, held), session.code, held)
        return _play(session, pool, resuming, is_part)


def _checked(run: Run, game: Game, record: Record, how: Execution) -> Run:
    """The check for exploits has its own folder, so it changes nothing in the run's tables or log."""
    plan = check_plan(game, record.study, record.tables)
    if plan is None:
        return run
    try:
        check = play_part(run.folder / folders.EXPLOITS, plan, how)
    except Interrupted as interruption:
        raise Interrupted(run._add_check(interruption.run)) from None
    except KeyboardInterrupt:
        raise Interrupted(run) from None
    except StrategyError as fault:
        fault.args = (f"{fault}\nThis was in the check for cheap tricks, which --no-exploits leaves out.",)
        raise
    if check.new_games:
        set_report_aside(run.folder)
    return run._add_check(check)


def play_plan(plan: Plan, out: str | Path | None, how: Execution, command: str = "") -> Run:
    with interruptible():
        plan = settled(plan)
        record = record_of(plan, command)
        folder = folders.folder_for(record, out, how.jit, plan.sources)
        held_for(folder, record_in(folder, record, plan), plan)  # refuses before anything is compiled
        return _checked(_play_into(folder, plan, record, how), plan.study.game, record, how)


def play_part(folder: Path, plan: Plan, how: Execution, command: str = "", resuming: bool = False) -> Run:
    """One of the runs that a larger job is made of. Any other run in its folder is set aside."""
    return _play_into(folder, plan, record_of(plan, command), how, True, resuming)


def resume_run(run: folders.RunPath, how: Execution, usual_minutes: object = None) -> Run:
    folder = folders.find_run(run)
    record = folders.read_record(folder)  # before a lock file is put in a folder that may not be a run
    if usual_minutes is not None:
        usual_tables(record.game, record.tables)  # refuses before any game is played
    with interruptible(), writing(folder):
        record = with_pace(folders.read_record(folder), usual_minutes)
        code, notes = saved_code(record, folder), read_notes(folder, record.command)
        playing = (table for table in record.tables if table.is_without(notes.withdrawn))
        for change in changes_since(record, code, playing):
            cure = "Start a new run, or resume this one with the files and on the machine that began it."
            raise InputError(f"{folder} cannot go on, as the games must not mix. {change} {cure}")
        session = Session(folder, record, code, how, notes)
        with session.open_pool() as pool:
            played = _play(session, pool, resuming=True)
        return _checked(played, code.game, record, how)
