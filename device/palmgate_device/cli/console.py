"""`palmgate console`: the first administrator, and the accounts and tokens after that."""

from typing import Annotated

import typer

from palmgate.errors import StoreError
from palmgate_device.cli.common import Name, Site, say, say_table, warn
from palmgate_device.cli.office import operations

app = typer.Typer()
console = typer.Typer(help="Set up the web console's accounts and tokens.", no_args_is_help=True)
app.add_typer(console, name="console")


@console.command()
def setup(context: typer.Context) -> None:
    """Print a one-time link that makes an administrator, or resets one's password."""
    from palmgate_device.console import tls
    from palmgate_device.console.accounts import SET_UP_SECONDS, Accounts
    from palmgate_device.console.settings import ConsoleSettings

    site: Site = context.obj
    settings = site.config().table("console", ConsoleSettings)
    token = Accounts(site.data_dir).start_set_up()
    _note(site, "set-up link made")
    say(f"Open this link within {SET_UP_SECONDS // 60} minutes, while the terminal is running:")
    say(f"  {tls.address(settings)}/login#{token}")
    if settings.tls:
        certificate, _ = tls.certificate_and_key(settings, site.data_dir)
        say("If the browser warns about the certificate, check that its SHA-256 fingerprint is:")
        say(f"  {tls.fingerprint(certificate)}")
    else:
        say(
            f"From another computer, first: ssh -L {settings.port}:127.0.0.1:{settings.port} DEVICE"
        )


@console.command("list")
def list_accounts(context: typer.Context) -> None:
    """List administrators and API tokens."""
    from palmgate_device.console.accounts import Accounts

    accounts = Accounts(context.obj.data_dir)
    rows = [[each.name, "administrator"] for each in accounts.administrators()]
    rows += [[t.name, "read-only token" if t.read_only else "token"] for t in accounts.tokens()]
    say_table(["name", "kind"], rows)


@console.command()
def remove(context: typer.Context, name: Name) -> None:
    """Remove an administrator, and end their log-ins."""
    from palmgate_device.console.accounts import Accounts

    Accounts(context.obj.data_dir).remove_administrator(name)
    _note(context.obj, f"administrator {name!r} removed")
    say(f"Removed {name}. Tokens that they made still work: `palmgate console list`.")


@console.command()
def token(
    context: typer.Context,
    name: Name,
    write: Annotated[bool, typer.Option("--write", help="It may also change and unlock.")] = False,
) -> None:
    """Print a new API token."""
    from palmgate_device.console.accounts import Accounts

    secret = Accounts(context.obj.data_dir).add_token(name, read_only=not write)
    _note(context.obj, f"token {name!r} made")
    say(secret)
    warn("It can't be shown again.")


@console.command()
def revoke(context: typer.Context, name: Name) -> None:
    """Revoke an API token."""
    from palmgate_device.console.accounts import Accounts

    Accounts(context.obj.data_dir).revoke_token(name)
    _note(context.obj, f"token {name!r} revoked")
    say(f"Revoked {name}.")


def _note(site: Site, detail: str) -> None:
    from palmgate_device.records.vocabulary import Event

    try:
        with operations(site) as office:
            office.note(Event.ACCOUNTS_CHANGED, detail=detail)
    except StoreError as error:
        warn(f"Done, but not logged: {error}")
