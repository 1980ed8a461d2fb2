"""`palmgate people`: who the terminal knows, and how each may enter."""

from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli import roster
from palmgate_device.cli.common import AsJson, Name, say, say_json, say_table, warn
from palmgate_device.cli.office import day, operations, secret

if TYPE_CHECKING:
    from palmgate_device.records.profiles import Profile

app = typer.Typer()
people = typer.Typer(help="List, add, change and erase people.")
app.add_typer(people, name="people")
people.add_typer(roster.app)

Remove = Annotated[bool, typer.Option("--remove", help="Withdraw it.")]
From = Annotated[str | None, typer.Option("--from", metavar="DATE", help="First day of access.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Last day of access.")]


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


@people.callback(invoke_without_command=True)
def bare(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_people(context, as_json=as_json)


@people.command("list")
def list_people(
    context: typer.Context,
    search: Annotated[str, typer.Argument(help="Part of a name.")] = "",
    group: Annotated[str | None, typer.Option(help="Only this group.")] = None,
    as_json: AsJson = False,
) -> None:
    """List people."""
    with operations(context.obj) as office:
        group_id = office.records.rules.group_id(group) if group else None
        found, today = office.records.profiles.search(search, group_id), office.records.today()
        if as_json:
            say_json([office.exports.plain_profile(each) for each in found])
        elif found:
            rows = [_summary(each, today) for each in found]
            say_table(list(rows[0]), [list(row.values()) for row in rows])
        else:
            say("Nobody matches." if search or group else "Nobody yet: `palmgate enroll NAME`.")


@people.command()
def show(context: typer.Context, name: Name, as_json: AsJson = False) -> None:
    """Show one person."""
    with operations(context.obj) as office:
        profile = office.people.show(name)
        plain = office.exports.plain_profile(profile)
        if as_json:
            say_json(plain)
            return
        consent = f"{plain['consent_at']}, recorded by {profile.consent_by}"
        facts = _summary(profile, office.records.today()) | {
            "valid from": plain["valid_from"] or "any day",
            "valid until": plain["valid_until"] or "any day",
            "consent": consent if profile.consent_at else "not recorded",
        }
    for label, value in facts.items():
        say(f"{label:<13}{value}")


@people.command()
def add(
    context: typer.Context,
    name: Name,
    group: Annotated[list[str] | None, typer.Option(help="A group; may be repeated.")] = None,
    first: From = None,
    until: Until = None,
) -> None:
    """Add someone without enrolling a hand."""
    with operations(context.obj) as office, office.records.transaction():
        profile = office.people.add(name)
        office.people.set_groups(name, group or [])
        office.people.set_validity(name, day(first), day(until))
    say(f"Added {profile.name}.")


@people.command()
def remove(
    context: typer.Context,
    name: Name,
    hands: Annotated[bool, typer.Option("--hands", help="Erase only their hands.")] = False,
) -> None:
    """Erase a person for good, and take their name out of the log."""
    with operations(context.obj) as office:
        (office.people.remove_hands if hands else office.people.remove)(name)
    say(f"Erased the hands of {name}." if hands else f"Erased {name}.")


@people.command()
def suspend(context: typer.Context, name: Name) -> None:
    """Refuse someone until they are resumed."""
    with operations(context.obj) as office:
        office.people.set_suspended(name, True)
    say(f"Suspended {name}.")


@people.command()
def resume(context: typer.Context, name: Name) -> None:
    """Lift a suspension."""
    with operations(context.obj) as office:
        office.people.set_suspended(name, False)
    say(f"{name} is not suspended.")


@people.command()
def consent(context: typer.Context, name: Name) -> None:
    """Record that someone agrees to their hand being stored."""
    with operations(context.obj) as office:
        office.people.record_consent(name)
    say(f"Recorded the consent of {name}.")


@people.command()
def code(context: typer.Context, name: Name, remove: Remove = False) -> None:
    """Print a new personal code, in place of any old one."""
    from palmgate_device.records.credentials import Credential

    with operations(context.obj) as office:
        if remove:
            office.people.withdraw(name, Credential.CODE)
            say(f"{name} has no code now.")
        else:
            say(office.people.issue_code(name))
            warn(f"Give this code to {name}. It can't be shown again.")


@people.command()
def card(
    context: typer.Context,
    name: Name,
    number: Annotated[str | None, typer.Argument(help="Without it, you are asked.")] = None,
    remove: Remove = False,
) -> None:
    """Give someone a card, in place of any old one."""
    from palmgate_device.records.credentials import Credential

    with operations(context.obj) as office:
        office.people.show(name)
        if remove:
            office.people.withdraw(name, Credential.CARD)
        else:
            office.people.set_card(name, number or secret("Card number (or swipe it)"))
    say(f"{name} has no card now." if remove else f"The card is now {name}'s.")


@people.command("card-and-code")
def card_and_code(context: typer.Context, name: Name, switch: Switch) -> None:
    """Let someone enter by card plus code, with no hand."""
    with operations(context.obj) as office:
        office.people.set_card_and_code(name, switch is Switch.ON)
        profile = office.people.show(name)
    say(f"Card plus code is {switch} for {name}.")
    for kind, held in (("card", profile.has_card), ("code", profile.has_code)):
        if switch is Switch.ON and not held:
            warn(f"They still need a {kind}: `palmgate people {kind} NAME`.")


@people.command()
def groups(
    context: typer.Context,
    name: Name,
    group: Annotated[list[str] | None, typer.Argument(metavar="[GROUP...]")] = None,
    none: Annotated[bool, typer.Option("--none", help="No group, so no schedule.")] = False,
) -> None:
    """Put someone in exactly these groups."""
    with operations(context.obj) as office:
        if group and none:
            raise InputError("give groups or --none, not both")
        if group or none:
            office.people.set_groups(name, group or [])
        say(f"{name}: {', '.join(office.people.show(name).groups) or 'no group, so any time'}")


@people.command()
def validity(
    context: typer.Context,
    name: Name,
    first: From = None,
    until: Until = None,
    clear: Annotated[bool, typer.Option("--clear", help="Drop the dates not given.")] = False,
) -> None:
    """Set the first and last day on which someone may enter."""
    with operations(context.obj) as office:
        old = office.people.show(name)
        start = day(first) or (None if clear else old.valid_from)
        end = day(until) or (None if clear else old.valid_until)
        office.people.set_validity(name, start, end)
    say(f"{name} may enter from {start or 'any day'} until {end or 'any day'}.")


def _summary(profile: "Profile", today: date) -> dict[str, str]:
    return {
        "name": profile.name,
        "hands": str(profile.hands),
        "samples": str(profile.samples),
        "credentials": ", ".join(profile.credentials) or "none",
        "groups": ", ".join(profile.groups) or "none",
        "status": profile.standing(today),
    }
