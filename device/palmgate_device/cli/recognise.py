"""`palmgate enroll`, `verify` and `identify`. None of them opens the door."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import AsJson, Exit, Site, say, say_json, warn
from palmgate_device.cli.office import operations
from palmgate_device.words import counted

if TYPE_CHECKING:
    from palmgate.decision import Decision

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The person's name.")]
Images = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[IMAGE]...", help="Photos of one hand. Without any, the camera."),
]


@app.command("enroll")
def enroll_command(
    context: typer.Context,
    name: Name,
    images: Images = None,
    consent: Annotated[bool, typer.Option("--consent", help="Record that they agreed.")] = False,
) -> None:
    """Enrol a hand. A known name gains samples, or another hand."""
    from palmgate.images import SUFFIXES
    from palmgate_device.cli.shots import take_shots

    site: Site = context.obj
    if Path(name).suffix.lower() in SUFFIXES and Path(name).is_file():
        raise InputError(f"{name} is a photo; put the person's name before the photos")
    with site.gate() as gate, operations(site, gate.store) as office:
        shots = take_shots(site, gate, images)
        enrolment = office.enroll(gate, name, [shot.seen for shot in shots], consent)
    for number, hint in enrolment.skipped:
        warn(f"Skipped {shots[number].source}. {hint.advice}")
    person = enrolment.person
    say(
        f"Enrolled {person.name}: {counted(enrolment.samples, 'sample')} of "
        f"{'a new' if enrolment.new_hand else 'a known'} hand "
        f"({counted(person.hands, 'hand')} and {counted(person.samples, 'sample')} in all)."
    )


@app.command("verify")
def verify_command(
    context: typer.Context,
    name: Name,
    images: Images = None,
    as_json: AsJson = False,
    explain: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Draw the hand and what matched.")
    ] = None,
) -> None:
    """Is this that person? Exits 0 on a match, 1 on none, 2 on an error, 3 without a hand."""
    from palmgate.explain import check_destination
    from palmgate_device.cli.shots import take_shots, write_explanation

    site: Site = context.obj
    if explain:
        check_destination(explain)
    with site.gate() as gate:
        gate.people.named(name)
        shots = take_shots(site, gate, images)
        decision = gate.verify(name, [shot.seen for shot in shots])
        if explain:
            write_explanation(explain, gate, name, shots, decision)
    _report(decision, as_json)


@app.command("identify")
def identify_command(
    context: typer.Context, images: Images = None, as_json: AsJson = False
) -> None:
    """Who is this? Exits 0 on a match, 1 on none, 2 on an error, 3 without a hand."""
    from palmgate_device.cli.shots import take_shots

    site: Site = context.obj
    with site.gate() as gate:
        decision = gate.identify([shot.seen for shot in take_shots(site, gate, images)])
    _report(decision, as_json)


def in_words(decision: "Decision") -> str:
    from palmgate.decision import Outcome

    if decision.hint:
        return f"Try again. {decision.hint.advice}."
    if decision.accepted:
        return f"Match: {decision.person} (score {decision.score:.1f})"
    if decision.outcome is Outcome.AMBIGUOUS:
        return "No match: the hand is close to more than one person's"
    return "No match" + ("" if decision.score is None else f" (score {decision.score:.1f})")


def _report(decision: "Decision", as_json: bool) -> None:
    from dataclasses import asdict

    if as_json:
        say_json({"accepted": decision.accepted, **asdict(decision)})
    else:
        say(in_words(decision))
    if not decision.accepted:
        raise typer.Exit(Exit.NO_HAND if decision.hint else Exit.NO_MATCH)
