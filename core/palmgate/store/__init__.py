"""The enrolments on disk: one SQLite database, and the key that its secrets are sealed with."""
