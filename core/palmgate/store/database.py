"""The connection: durable transactions, migrations, and erasure that leaves nothing behind."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database, Migrations

from palmgate.errors import StoreError
from palmgate.files import locked, make_private_folder, write_private
from palmgate.store.migrations import migrations
from palmgate.store.vault import Vault, read_key

DATABASE_FILE = "palmgate.db"
KEY_FILE = "palmgate.key"
BUSY_SECONDS = 5.0


class Store:
    """An open data directory. Use it from one thread at a time."""

    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.path = data_dir / DATABASE_FILE
        self._erased = False
        self._to_rewrite: set[str] = set()
        with self.errors():
            make_private_folder(data_dir)
            # Two processes that start together must not both create or migrate the database.
            with locked(data_dir):
                new = not self.path.exists()
                self.vault = Vault(read_key(data_dir / KEY_FILE, create=new))
                if new:
                    write_private(self.path, b"", replace=False)
                connection = sqlite3.connect(
                    self.path, timeout=BUSY_SECONDS, check_same_thread=False
                )
                self.db = Database(connection, execute_plugins=False)
                try:
                    self._set_up()
                except BaseException:
                    connection.close()
                    raise

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Run one statement and fetch what it gives."""
        with self.errors():
            return self.db.execute(sql, values).fetchall()

    def migrate(self, steps: Migrations) -> None:
        """Bring one more set of tables up to date."""
        with self.errors(), locked(self.data_dir):
            self._migrate(steps)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. An inner one joins the outer one."""
        connection = self.db.conn
        if connection.in_transaction:
            with self.errors(), self.db.atomic():
                yield
            return
        with self.errors():
            # A deferred transaction would fail at once if another writer got in after its read.
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            except BaseException:
                connection.rollback()
                raise
            finally:
                erased, self._erased = self._erased, False
                tables, self._to_rewrite = self._to_rewrite, set()
            for table in tables:
                self._rewrite(table)
            if erased:
                self._empty_journal()

    def erase(self, sql: str, values: Sequence[object] = (), rewrite: Sequence[str] = ()) -> None:
        """Run a statement whose old content must not stay anywhere in the files.

        SQLite leaves copies of short rows that it has moved in a page's unused part, even with
        secure_delete. The tables in `rewrite` are written afresh, which clears those too.
        """
        with self.transaction():
            self.db.execute(sql, values)
            self._erased = True
            self._to_rewrite.update(rewrite)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the faults of SQLite and the disk into StoreError."""
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"{self.path}: {error}") from error
        except OSError as error:
            raise StoreError(f"{error.filename or self.path}: {error.strerror}") from error

    def _set_up(self) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1"):
            self.db.conn.execute(f"PRAGMA {pragma}")
        self._migrate(migrations)
        check = self.vault.digest("key check")
        ((stored,),) = self.rows("SELECT key_check FROM store")
        if stored is None:
            self.rows("UPDATE store SET key_check = ?", [check])
        elif stored != check:
            raise StoreError(f"{self.data_dir / KEY_FILE}: not this database's key; put that back")

    def _migrate(self, steps: Migrations) -> None:
        pending = steps.pending(self.db)
        with closing(Database(memory=True, execute_plugins=False)) as empty:
            known = {step.name for step in steps.pending(empty)}
        if any(step.name not in known for step in steps.applied(self.db)):
            raise StoreError(f"{self.path}: made by a newer release; upgrade Palmgate to open it")
        if pending:
            steps.apply(self.db)

    def _rewrite(self, table: str) -> None:
        """Emptying a table zeroes its pages. VACUUM would too, but would rewrite everything."""
        self.rows("PRAGMA foreign_keys=0")
        try:
            with self.transaction():
                rows = self.rows(f"SELECT * FROM {table}")
                self.rows(f"DELETE FROM {table}")
                slots = ", ".join("?" * len(self.db[table].columns))
                self.db.conn.executemany(f"INSERT INTO {table} VALUES ({slots})", rows)
        finally:
            self.rows("PRAGMA foreign_keys=1")

    def _empty_journal(self) -> None:
        """Deleted rows stay readable in the write-ahead log until it is truncated."""
        ((blocked, _, _),) = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise StoreError(
                f"{self.path}: removed, but another program that is reading the database keeps "
                "traces in its journal; they go when every program has closed it"
            )
