"""Checks on the data directory: who may use its files, and whether the database is whole."""

import os
import pwd
import shlex
import shutil
import stat
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from palmgate.errors import StoreError
from palmgate.store.database import DATABASE_FILE, Store
from palmgate_device.doctor.finding import Finding, failed, ok, skipped, warning
from palmgate_device.records.reserve import RESERVE_BYTES

LOW_SPACE_BYTES = 10 * RESERVE_BYTES


def become_owner(data_dir: Path) -> None:
    """Under sudo, go on as the service's user, since root can open what the service can't."""
    if os.geteuid() == 0 and data_dir.is_dir() and (owner := data_dir.stat().st_uid):
        with suppress(KeyError):
            user = pwd.getpwuid(owner)
            os.chdir("/")  # The caller's working directory may be closed to that user.
            os.initgroups(user.pw_name, user.pw_gid)
            os.setgid(user.pw_gid)
            os.setuid(owner)
            os.environ["HOME"] = user.pw_dir


def permissions(data_dir: Path, config_path: Path | None, secrets: Iterable[Path]) -> Finding:
    if config_path and config_path.exists() and config_path.stat().st_mode & stat.S_IWOTH:
        return failed("any user can change the config", _command("chmod o-w", config_path))
    for path in secrets:
        if path.stat().st_mode & stat.S_IRWXO:
            return failed(f"any user can read {path}", _command("chmod o=", path))
    if not data_dir.exists():
        return skipped(f"{data_dir} isn't there yet")
    folder = data_dir.stat()
    if not os.access(data_dir, os.R_OK | os.W_OK | os.X_OK):
        return failed(f"{data_dir} can't be written", "use sudo, or remount a read-only disk")
    if folder.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return failed(f"other users can enter {data_dir}", _command("chmod 700", data_dir))
    for path in data_dir.rglob("*"):
        with suppress(FileNotFoundError):  # SQLite's journal comes and goes.
            if path.lstat().st_uid != folder.st_uid:
                chown = f"chown -R {folder.st_uid}:{folder.st_gid}"
                return failed(f"{path} is another user's", _command(chown, data_dir))
    return ok(f"{data_dir} is private")


def store(data_dir: Path) -> Finding:
    if not (data_dir / DATABASE_FILE).exists():
        return skipped("there is no database yet", "the first enrolment or run makes one")
    try:
        with closing(Store(data_dir)) as opened:
            ((integrity,),) = opened.rows("PRAGMA quick_check(1)")
            ((people,),) = opened.rows("SELECT count(*) FROM people")
        if integrity != "ok":
            raise StoreError(f"{data_dir / DATABASE_FILE} is damaged")
    except StoreError as error:
        return failed(
            str(error), "unless a permission or a full disk is the cause: palmgate restore"
        )
    free = shutil.disk_usage(data_dir).free
    if free < LOW_SPACE_BYTES:
        return warning(
            f"only {free // 10**6} MB are free", "free some: a full disk shuts people out"
        )
    return ok(f"the database is whole (people: {people:,}; free: {free // 10**6:,} MB)")


def _command(program: str, path: Path) -> str:
    return f"sudo {program} {shlex.quote(str(path))}"
