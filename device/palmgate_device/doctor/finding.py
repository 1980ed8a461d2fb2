"""The result of one check."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    found: str
    """What was found. A PalmgateError's message already says how to mend it."""
    mend: str = ""


def ok(found: str) -> Finding:
    return Finding(Verdict.OK, found)


def skipped(found: str, mend: str = "") -> Finding:
    return Finding(Verdict.SKIPPED, found, mend)


def warning(found: str, mend: str) -> Finding:
    return Finding(Verdict.WARNING, found, mend)


def failed(found: str, mend: str = "") -> Finding:
    return Finding(Verdict.FAILED, found, mend)
