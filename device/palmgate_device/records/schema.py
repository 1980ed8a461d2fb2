"""The terminal's tables. Whatever refers to a person goes, or loses its link, when they do."""

from sqlite_utils import Database, Migrations

migrations = Migrations("device")

QUOTES = "instr(detail, char(39)) + instr(detail, char(34)) > 0"
"""True of the few events whose detail has quotation marks, and so may quote a name."""


@migrations()
def rules_credentials_and_log(db: Database) -> None:
    for statement in (
        # Someone enrolled through the Python API has no profile, which means the defaults.
        """CREATE TABLE profiles (
            person_id INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
            suspended INTEGER NOT NULL DEFAULT 0,
            valid_from TEXT,
            valid_until TEXT,
            card_and_code INTEGER NOT NULL DEFAULT 0,
            consent_at REAL,
            consent_by TEXT,
            sealed_panel BLOB)""",
        """CREATE TABLE credentials (
            digest BLOB PRIMARY KEY,
            person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            kind TEXT NOT NULL,
            UNIQUE (person_id, kind))""",
        """CREATE TABLE schedules (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded_name TEXT NOT NULL UNIQUE,
            spans TEXT NOT NULL,
            on_holidays INTEGER NOT NULL)""",
        # No cascade from here: losing a schedule or a group would lift its members' time rule.
        """CREATE TABLE groups (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            folded_name TEXT NOT NULL UNIQUE,
            schedule_id INTEGER REFERENCES schedules)""",
        """CREATE TABLE members (
            person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            group_id INTEGER NOT NULL REFERENCES groups,
            PRIMARY KEY (person_id, group_id)) WITHOUT ROWID""",
        "CREATE INDEX members_by_group ON members (group_id)",
        "CREATE TABLE holidays (first TEXT PRIMARY KEY, last TEXT NOT NULL, name TEXT NOT NULL)",
        """CREATE TABLE failures (
            subject TEXT PRIMARY KEY,
            person_id INTEGER REFERENCES people ON DELETE CASCADE,
            count INTEGER NOT NULL,
            odometer REAL NOT NULL)""",
        """CREATE TABLE odometer (
            boot TEXT, monotonic REAL, seconds REAL,
            trusted_boot TEXT, trusted_wall REAL, trusted_seconds REAL)""",
        "INSERT INTO odometer VALUES (NULL, 0, 0, NULL, 0, 0)",
        # The log holds no names. `personal` outlasts the link, to say that someone was erased.
        """CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            at REAL NOT NULL,
            trusted INTEGER,
            odometer REAL NOT NULL,
            event TEXT NOT NULL,
            reason TEXT,
            person_id INTEGER REFERENCES people ON DELETE SET NULL,
            personal INTEGER NOT NULL,
            actor TEXT NOT NULL,
            detail TEXT NOT NULL)""",
        "CREATE INDEX events_by_event ON events (event)",
        "CREATE INDEX events_by_reason ON events (reason, event) WHERE reason IS NOT NULL",
        "CREATE INDEX events_by_person ON events (person_id) WHERE person_id IS NOT NULL",
        f"CREATE INDEX events_that_quote ON events (id) WHERE {QUOTES}",
        # The log is ordered by id, as clocks jump. This turns a range of dates into one of ids.
        "CREATE TABLE event_days (day INTEGER PRIMARY KEY, first_id INTEGER, last_id INTEGER)",
        """CREATE TRIGGER events_insert AFTER INSERT ON events BEGIN
            INSERT INTO event_days VALUES (CAST(new.at / 86400 AS INTEGER), new.id, new.id)
                ON CONFLICT DO UPDATE SET last_id = new.id;
            END""",
    ):
        db.execute(statement)
