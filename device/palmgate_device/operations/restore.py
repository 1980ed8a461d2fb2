"""Restoring a backup: unpack and check it, say what it would change, then put it in place."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from palmgate.errors import InputError, StoreError
from palmgate.files import make_private_folder, write_private
from palmgate.store.database import BUSY_SECONDS, DATABASE_FILE, KEY_FILE, Store
from palmgate_device.records import Records
from palmgate_device.records.backup import CALIBRATIONS, DAMAGED_FOLDER, is_sound, scratch, unpack
from palmgate_device.records.log import KEEP_ALL
from palmgate_device.records.vocabulary import Event

_LIVE_FILES = (f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm", DATABASE_FILE, KEY_FILE)


@dataclass(frozen=True)
class Changes:
    """What a restore would undo. Each but the last is a list of names."""

    removed_people: tuple[str, ...] = ()
    removed_cards: tuple[str, ...] = ()
    """A credential for an access panel counts as a card."""
    removed_codes: tuple[str, ...] = ()
    removed_hands: tuple[str, ...] = ()
    other_access: tuple[str, ...] = ()
    """Their suspension, dates, hours or way of entry are not as they are now."""
    lost_people: tuple[str, ...] = ()
    """They are here, and not in the backup."""
    lost_holidays: tuple[str, ...] = ()
    """Their first days."""


class Restore:
    """A backup that is unpacked beside the data, and has changed nothing yet."""

    def __init__(self, data_dir: Path, backup: Records, present: Records | None) -> None:
        self._data_dir, self._backup, self._present = data_dir, backup, present
        self.people = backup.profiles.count()
        self.unreadable = present is None
        """The present database is damaged, so what has been removed since is not known."""

    def changes(self) -> Changes:
        if (present := self._present) is None:
            return Changes()
        then = {(each.id, each.name): each for each in self._backup.profiles.search()}
        now = {(each.id, each.name): each for each in present.profiles.search()}
        if not self._same_site():
            return Changes(lost_people=tuple(name for _, name in now))
        kept = [key for key in then if key in now]

        def gone(query: str) -> tuple[str, ...]:
            rows = set(self._backup.store.rows(query)) - set(present.store.rows(query))
            owners = {row[0] for row in rows}
            return tuple(name for person_id, name in then if person_id in owners)

        def access(records: Records, key: tuple[int, str]) -> object:
            each = (now if records is present else then)[key]
            hours = set(records.rules.schedules_of(each.id))
            return each.suspended, each.valid_from, each.valid_until, each.card_and_code, hours

        removed = tuple(key[1] for key in then if key not in now)
        credentials = "SELECT person_id, digest FROM credentials WHERE kind = '{}'"
        panels = "SELECT person_id, sealed_panel FROM profiles WHERE sealed_panel NOT NULL"
        holidays = self._backup.rules.holidays()
        return Changes(
            removed,
            gone(f"{credentials.format('card')} UNION ALL {panels}"),
            _without(gone(credentials.format("code")), removed),
            _without(gone("SELECT person_id, id FROM hands"), removed),
            tuple(key[1] for key in kept if access(present, key) != access(self._backup, key)),
            tuple(key[1] for key in now if key not in then),
            tuple(str(each.first) for each in present.rules.holidays() if each not in holidays),
        )

    def apply(self, actor: str) -> None:
        """Replace the data. Pause a running terminal first, since the key may change."""
        backup = self._backup
        ((seconds,),) = backup.store.rows("SELECT seconds FROM odometer")
        backup.odometer.set(backup.now(), seconds)
        if self._present and self._same_site():
            self._keep_later_events(self._present)
        backup.log.record(Event.RESTORED, actor=actor, detail=f"people: {self.people}")
        with backup.store.errors():
            if self._present is None:
                self._set_aside()
            live = self._data_dir / DATABASE_FILE
            write_private(live, b"", replace=False)
            # SQLite's own copy is one transaction, and other programs may have the file open.
            with closing(sqlite3.connect(live, timeout=BUSY_SECONDS)) as target:
                backup.store.db.conn.backup(target, progress=_give_up_if_busy)
                folder = backup.store.data_dir
                for path in (folder / KEY_FILE, *folder.glob(CALIBRATIONS)):
                    write_private(self._data_dir / path.name, path.read_bytes())
                target.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _same_site(self) -> bool:
        """Whether the backup was taken of this data, or of data that this was restored from."""
        query = "SELECT key_check FROM store"
        return self._present is not None and (
            self._present.store.rows(query) == self._backup.store.rows(query)
        )

    def _keep_later_events(self, present: Records) -> None:
        """A restore must not be a way to wipe the log of what happened since the backup."""
        store = self._backup.store
        store.rows("ATTACH ? AS present", [str(present.store.path)])
        store.rows(
            """INSERT INTO main.events
                SELECT events.id, at, trusted, odometer, event, reason,
                    (SELECT id FROM main.people
                        WHERE id = later.id AND folded_name = later.folded_name),
                    personal, actor, detail
                FROM present.events LEFT JOIN present.people AS later ON later.id = person_id
                WHERE events.id > (SELECT coalesce(max(id), 0) FROM main.events)"""
        )
        store.rows("DELETE FROM main.odometer")
        store.rows("INSERT INTO main.odometer SELECT * FROM present.odometer")
        # A script that kept a lost person's id must not reach a newcomer with it.
        store.rows("INSERT INTO main.sqlite_sequence SELECT * FROM present.sqlite_sequence")
        store.rows(
            """DELETE FROM main.sqlite_sequence WHERE rowid NOT IN (SELECT highest FROM
                (SELECT rowid AS highest, max(seq) FROM main.sqlite_sequence GROUP BY name))"""
        )
        lost = store.rows(
            """SELECT name FROM present.people
                WHERE folded_name NOT IN (SELECT folded_name FROM main.people)"""
        )
        store.rows("DETACH present")
        with store.transaction():
            for (name,) in lost:
                self._backup.log.forget(name)

    def _set_aside(self) -> None:
        folder = self._data_dir / DAMAGED_FOLDER
        make_private_folder(folder)
        for name in _LIVE_FILES:
            if (self._data_dir / name).exists():
                (self._data_dir / name).replace(folder / name)


@contextmanager
def opened_backup(path: Path, passphrase: str, data_dir: Path) -> Iterator[Restore]:
    """Unpack and check a backup. It works even if the present database is damaged."""
    make_private_folder(data_dir)
    with scratch(data_dir) as folder, ExitStack() as stores:
        with path.open("rb") as file:
            unpack(file, passphrase, str(path), folder)
        backup = Records(stores.enter_context(closing(Store(folder))), limits=KEEP_ALL)
        if not is_sound(backup.store.db.conn):
            raise InputError(f"{path}: the database in it is damaged; use another backup")
        yield Restore(data_dir, backup, _readable(data_dir, stores))


def _readable(data_dir: Path, stores: ExitStack) -> Records | None:
    with ExitStack() as trial:
        try:
            records = Records(trial.enter_context(closing(Store(data_dir))))
        except StoreError as error:
            # Busy, full or forbidden is not damaged, and is no reason to skip the comparison.
            if isinstance(error.__cause__, sqlite3.OperationalError | PermissionError):
                raise
            return None
        if not is_sound(records.store.db.conn):
            return None
        stores.push(trial.pop_all())
        return records


def _give_up_if_busy(status: int, *_: int) -> None:
    """Python would try again for ever."""
    if status == sqlite3.SQLITE_BUSY:
        raise StoreError("another program is writing to the database; stop it and restore again")


def _without(names: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    unwanted = set(others)
    return tuple(name for name in names if name not in unwanted)
