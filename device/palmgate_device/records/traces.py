"""The places, other than their rows, where an erased person's name could stay on the disk."""

import shutil

from palmgate.store.database import Store
from palmgate_device.records.backup import DAMAGED_FOLDER, sweep_scratch


def remove_traces(store: Store) -> None:
    """Call it after the erasure's transaction has ended."""
    # Nobody can be taken out of a database that can't be read, so all of it goes.
    shutil.rmtree(store.data_dir / DAMAGED_FOLDER, ignore_errors=True)
    sweep_scratch(store.data_dir)
    _rewrite_people(store)


def _rewrite_people(store: Store) -> None:
    """SQLite leaves copies of rows that it moved in a page's unused part, even with secure_delete.

    Emptying the table zeroes its pages. VACUUM would too, but would rewrite the whole log.
    """
    store.rows("PRAGMA foreign_keys=0")
    try:
        if store.rows("PRAGMA foreign_keys") != [(0,)]:
            raise RuntimeError("inside a transaction, emptying the table would cascade")
        with store.transaction():
            people = store.rows("SELECT id, name, folded_name FROM people")
            store.erase("DELETE FROM people")
            store.db.conn.executemany("INSERT INTO people VALUES (?, ?, ?)", people)
    finally:
        store.rows("PRAGMA foreign_keys=1")
