"""Whether a tournament can go on without those who are to blame for a fault."""

from collections.abc import Collection

from ..store.record import Record


def can_go_on(record: Record, withdrawn: Collection[str]) -> bool:
    return record.study["kind"] == "tournament" and any(one.is_without(withdrawn) for one in record.tables)


def labels_of(record: Record, source: int) -> list[str]:
    labels = (one.label for table in record.tables for one in table.entrants if one.source == source)
    return list(dict.fromkeys(labels))
