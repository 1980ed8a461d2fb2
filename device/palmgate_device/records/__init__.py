"""The terminal's records: credentials, access rules, failure delays and the log."""

from palmgate_device.records.records import Records

__all__ = ["Records"]
