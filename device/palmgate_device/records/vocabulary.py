"""What the log can say: each event and reason has a name for programs and words for people."""

from enum import StrEnum
from typing import Self


class Topic(StrEnum):
    """The families of event that the log can be filtered by."""

    ATTEMPT = "attempt"
    DOOR = "door"
    ALARM = "alarm"
    SYSTEM = "system"
    ADMIN = "admin"


class Event(StrEnum):
    """What happened."""

    topic: Topic
    words: str

    def __new__(cls, value: str, topic: Topic = Topic.SYSTEM, words: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.topic, member.words = value, topic, words
        return member

    GRANTED = "granted", Topic.ATTEMPT, "Let in"
    REFUSED = "refused", Topic.ATTEMPT, "Refused"
    PANEL_DELIVERED = "panel_delivered", Topic.ATTEMPT, "The access panel got the credential"
    PANEL_DROPPED = "panel_dropped", Topic.ATTEMPT, "The access panel didn't get the credential"

    EXIT_REQUESTED = "exit_requested", Topic.DOOR, "Exit button pressed"
    UNLOCKED_REMOTELY = "unlocked_remotely", Topic.DOOR, "Unlocked remotely"
    DOOR_OPENED = "door_opened", Topic.DOOR, "Door opened"
    DOOR_CLOSED = "door_closed", Topic.DOOR, "Door closed"

    FORCED_OPEN = "forced_open", Topic.ALARM, "Door forced open"
    HELD_OPEN = "held_open", Topic.ALARM, "Door held open"
    TAMPER = "tamper", Topic.ALARM, "Case opened"
    ALARM_CLEARED = "alarm_cleared", Topic.ALARM, "Alarm over"

    STARTED = "started", Topic.SYSTEM, "Terminal started"
    STOPPED = "stopped", Topic.SYSTEM, "Terminal stopped"
    FAULT = "fault", Topic.SYSTEM, "Fault"
    RECOVERED = "recovered", Topic.SYSTEM, "Fault over"
    CONFIG_RELOADED = "config_reloaded", Topic.SYSTEM, "Config reloaded"
    CONFIG_REJECTED = "config_rejected", Topic.SYSTEM, "New config rejected"

    CLOCK_TRUSTED = "clock_trusted", Topic.ADMIN, "Clock confirmed"
    ENROLMENT_STARTED = "enrolment_started", Topic.ADMIN, "Enrolment started"
    ENROLMENT_FAILED = "enrolment_failed", Topic.ADMIN, "Enrolment not finished"
    ENROLLED = "enrolled", Topic.ADMIN, "Hand enrolled"
    CONSENT_RECORDED = "consent_recorded", Topic.ADMIN, "Consent recorded"
    HANDS_ERASED = "hands_erased", Topic.ADMIN, "Hands erased"
    PERSON_ADDED = "person_added", Topic.ADMIN, "Person added"
    PERSON_CHANGED = "person_changed", Topic.ADMIN, "Access changed"
    PERSON_ERASED = "person_erased", Topic.ADMIN, "Person erased"
    PERSON_EXPORTED = "person_exported", Topic.ADMIN, "Personal records exported"
    SUSPENDED = "suspended", Topic.ADMIN, "Suspended"
    RESUMED = "resumed", Topic.ADMIN, "Suspension lifted"
    CREDENTIAL_SET = "credential_set", Topic.ADMIN, "Credential issued"
    CREDENTIAL_REMOVED = "credential_removed", Topic.ADMIN, "Credential withdrawn"
    ROSTER_IMPORTED = "roster_imported", Topic.ADMIN, "Roster imported"
    RULES_CHANGED = "rules_changed", Topic.ADMIN, "Rules changed"
    LOG_EXPORTED = "log_exported", Topic.ADMIN, "Log exported"
    BACKED_UP = "backed_up", Topic.ADMIN, "Backup taken"
    RESTORED = "restored", Topic.ADMIN, "Backup restored"
    LOGGED_IN = "logged_in", Topic.ADMIN, "Logged in to the console"
    LOG_IN_FAILED = "log_in_failed", Topic.ADMIN, "Console log-in failed"
    ACCOUNTS_CHANGED = "accounts_changed", Topic.ADMIN, "Console accounts changed"


class Reason(StrEnum):
    """Why someone was refused. One that `counts` may be a guess, and slows the next try."""

    words: str
    counts: bool

    def __new__(cls, value: str, words: str = "", counts: bool = False) -> Self:
        member = str.__new__(cls, value)
        member._value_, member.words, member.counts = value, words, counts
        return member

    UNKNOWN_CREDENTIAL = "unknown_credential", "Nobody has that code or card", True
    WRONG_CODE = "wrong_code", "The code didn't go with the card", True
    NO_MATCH = "no_match", "The hand didn't match", True
    UNCLEAR = "unclear", "The picture was poor, and didn't match", True
    AMBIGUOUS = "ambiguous", "The hand was too like two people's", True
    NOT_LIVE = "not_live", "The hand didn't move as a live one does", True
    NO_HAND = "no_hand", "No usable hand was shown in time"
    NOT_ENROLLED = "not_enrolled", "They have no hand enrolled", True
    DELAYED = "delayed", "Too many failed tries, so they had to wait"
    CANCELLED = "cancelled", "The attempt was cancelled"

    REMOVED = "removed", "They, or their code or card, had just been removed"
    WRONG_METHOD = "wrong_method", "They aren't set up to enter that way"
    SUSPENDED = "suspended", "They are suspended"
    NOT_YET_VALID = "not_yet_valid", "Their access hasn't started yet"
    EXPIRED = "expired", "Their access has ended"
    OUTSIDE_SCHEDULE = "outside_schedule", "It was outside their scheduled hours"
    HOLIDAY = "holiday", "Their schedule is closed on holidays"
    CLOCK_UNTRUSTED = "clock_untrusted", "They have a time rule, and the clock can't be trusted"

    NOT_READY = "not_ready", "The terminal was still getting ready"
    FAULT = "fault", "The terminal had a fault"
    NO_PANEL_CREDENTIAL = "no_panel_credential", "They have no credential for the access panel"
