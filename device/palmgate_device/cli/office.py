"""How commands reach the operations."""

import getpass
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import TYPE_CHECKING

from palmgate_device.cli.common import Site

if TYPE_CHECKING:
    from palmgate.store.database import Store
    from palmgate_device.operations import Operations


def actor() -> str:
    """Who the log names for a command."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        user = f"user {os.getuid()}"
    return f"{user} (command line)"


@contextmanager
def operations(site: Site, store: "Store | None" = None) -> Iterator["Operations"]:
    """The operations on the site's data, through a store of their own unless one is given."""
    from palmgate.store.database import Store
    from palmgate_device.operations import Operations
    from palmgate_device.records import Records

    with nullcontext(store) if store else closing(Store(site.data_dir)) as opened:
        yield Operations(Records(opened), actor())
