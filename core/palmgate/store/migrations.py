"""The schema, as named steps. A released step never changes; a change is a new step."""

from sqlite_utils import Database, Migrations

migrations = Migrations("palmgate")

# When SQLite moves a row's head to another page it may leave a copy behind, which secure_delete
# never clears. A page of padding pushes the secret into overflow pages, which are never moved.
_SEALED_COLUMNS = "padding BLOB NOT NULL DEFAULT (zeroblob(4096)), sealed BLOB NOT NULL"


@migrations()
def people_hands_and_samples(db: Database) -> None:
    for statement in (
        # `revision` changes with the samples, so that a gallery in memory knows when it is stale.
        "CREATE TABLE store (key_check BLOB, revision BLOB)",
        "INSERT INTO store VALUES (NULL, randomblob(8))",
        """CREATE TABLE people (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            folded_name TEXT NOT NULL UNIQUE)""",
        """CREATE TABLE hands (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            trait TEXT NOT NULL)""",
        "CREATE INDEX hands_by_person ON hands (person_id, trait)",
        f"""CREATE TABLE samples (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            hand_id INTEGER NOT NULL REFERENCES hands ON DELETE CASCADE,
            part TEXT NOT NULL,
            margin REAL NOT NULL,
            corners TEXT NOT NULL,
            {_SEALED_COLUMNS})""",
        "CREATE INDEX samples_by_hand ON samples (hand_id, part)",
        *(
            f"""CREATE TABLE {cache} (
                sample_id INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
                stamp TEXT NOT NULL,
                {_SEALED_COLUMNS})"""
            for cache in ("features", "sketches")
        ),
        *(
            f"""CREATE TRIGGER samples_{change.lower()} AFTER {change} ON samples
                BEGIN UPDATE store SET revision = randomblob(8); END"""
            for change in ("INSERT", "DELETE")
        ),
    ):
        db.execute(statement)


@migrations()
def frame_sizes(db: Database) -> None:
    db.execute("ALTER TABLE samples ADD COLUMN frame_size TEXT NOT NULL DEFAULT 'null'")
