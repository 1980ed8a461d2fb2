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
    typer.Argument(
        metavar="[VISIT]...",
        help="Photos, videos or folders of frames, of one hand. Without any, the camera.",
    ),
]
Live = Annotated[bool, typer.Option("--live", help="The liveness check must pass too.")]


@app.command("enroll")
def enroll_command(
    context: typer.Context,
    name: Name,
    images: Images = None,
    consent: Annotated[bool, typer.Option("--consent", help="Record that they agreed.")] = False,
) -> None:
    """Enrol a hand. A known name gains samples, or another hand."""
    from palmgate.images import SUFFIXES
    from palmgate.recording import VIDEO_SUFFIXES
    from palmgate_device.cli.visits import visits

    site: Site = context.obj
    if Path(name).suffix.lower() in SUFFIXES | VIDEO_SUFFIXES and Path(name).is_file():
        raise InputError(f"{name} is a photo or a video; put the person's name before it")
    with (
        site.gate() as gate,
        operations(site, gate.store) as office,
        visits(site, gate.config, images) as (shown, tell),
    ):
        enrolment = office.enroll(gate, name, shown, consent, tell)
    for number, hint in enrolment.skipped:
        warn(f"Skipped {shown[number]}. {hint.advice}")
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
    live: Live = False,
    drawing: Annotated[
        Path | None,
        typer.Option("--explain", metavar="OUT.png", help="Draw the hand and what matched."),
    ] = None,
) -> None:
    """Is this that person? Exits 0 on a match, 1 on none, 2 on an error, 3 to try again."""
    from palmgate.explain import check_destination, explain, save_explanation
    from palmgate_device.cli.visits import visits

    site: Site = context.obj
    if drawing:
        check_destination(drawing)
    with site.gate() as gate:
        gate.people.named(name)
        with visits(site, gate.config, images) as (shown, tell):
            answer = gate.attempt(name, shown, live, tell)
        if drawing:
            save_explanation(explain(gate, name, answer), drawing)
    _report(answer.decision, as_json)


@app.command("identify")
def identify_command(
    context: typer.Context, images: Images = None, as_json: AsJson = False, live: Live = False
) -> None:
    """Who is this? Exits 0 on a match, 1 on none, 2 on an error, 3 to try again."""
    from palmgate_device.cli.visits import visits

    site: Site = context.obj
    with site.gate() as gate, visits(site, gate.config, images) as (shown, tell):
        decision = gate.attempt(None, shown, live, tell).decision
    _report(decision, as_json)


def in_words(decision: "Decision") -> str:
    from palmgate.decision import Outcome

    if decision.accepted:
        return f"Match: {decision.person} (score {decision.score:.1f})"
    if decision.outcome is Outcome.AMBIGUOUS:
        return "No match: the hand is close to more than one person's"
    if decision.outcome is Outcome.NOT_LIVE:
        return "Not live: the hand didn't move as a living one does. Slowly close and open it"
    score = "" if decision.score is None else f" (score {decision.score:.1f})"
    answer = f"Try again. {decision.hint.advice}." if decision.hint else f"No match{score}"
    return f"{answer} [{'; '.join(decision.remarks)}]" if decision.remarks else answer


def _report(decision: "Decision", as_json: bool) -> None:
    from dataclasses import asdict

    if as_json:
        say_json({"accepted": decision.accepted, **asdict(decision)})
    else:
        say(in_words(decision))
    if not decision.accepted:
        raise typer.Exit(Exit.NO_HAND if decision.hint else Exit.NO_MATCH)
