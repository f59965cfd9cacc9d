"""Which deals of each table are played, which are wanted, and what they add up to."""

from bisect import bisect_left
from collections.abc import Collection, Iterable

from reports.model import TableInfo
from reports.stats.stopping import is_settled, looks
from reports.stats.tally import Tally

from ..store.log import Spans, Stretch
from ..store.record import Record
from .describe import table_infos


class Account:
    """One table. It is played in stages; a table with a fixed number of games has one."""

    def __init__(self, record: Record, info: TableInfo) -> None:
        self.info = info
        self.tally = Tally(self.info)
        self.claimed = Spans()  # played, or being played
        self._stopping, self._tables = record.stopping, len(record.tables)
        self.stages = (
            looks(self.info, self._stopping) if self._stopping else [record.tables[info.index].deals]
        )
        self.target = self.stages[0]
        self.finished = False
        self.dropped = False  # one of its players was withdrawn

    @property
    def wanted_games(self) -> int:
        return self.tally.games if self.dropped else self.target * len(self.info.seatings)

    def review(self) -> None:
        """Ends the table or opens its next stage. Only whole stages are judged, so timing changes nothing."""
        self.target = max(self.target, self.stages[bisect_left(self.stages, self.claimed.end)])
        if self.finished or self.tally.deals < self.target:
            return
        settled = self._stopping is not None and is_settled(self.tally, self._stopping, self._tables)
        self.finished = settled or self.target == self.stages[-1]
        if not self.finished:
            self.target = self.stages[self.stages.index(self.target) + 1]


class Ledger:
    def __init__(self, record: Record, logged: Iterable[Stretch], withdrawn: Collection[str]) -> None:
        self._tables = record.tables
        self.accounts = [Account(record, info) for info in table_infos(record)]
        self.games = 0
        self.surplus = 0  # logged games beyond what this record asks for
        for stretch in logged:
            account = self.accounts[stretch.table]
            wanted = stretch.within(range(account.stages[-1]))
            self.surplus += len(stretch) - len(wanted)
            if wanted.deals:
                account.claimed.add(wanted.deals)
                account.tally.add(wanted.columns)
                self.games += len(wanted)
        for account in self.accounts:
            account.review()
        self.wanted_games = 0  # as far as is known: a run that stops early may go on to another stage
        self.withdraw(withdrawn)

    def withdraw(self, labels: Collection[str]) -> None:
        for account, table in zip(self.accounts, self._tables, strict=True):
            if not table.is_without(labels):
                account.finished = account.dropped = True
        self.wanted_games = sum(account.wanted_games for account in self.accounts)

    def add(self, stretch: Stretch) -> None:
        """Counts deals that were claimed."""
        account = self.accounts[stretch.table]
        self.wanted_games -= account.wanted_games
        account.tally.add(stretch.columns)
        account.review()
        self.wanted_games += account.wanted_games
        self.games += len(stretch)

    @property
    def complete(self) -> bool:
        return all(account.finished for account in self.accounts)
