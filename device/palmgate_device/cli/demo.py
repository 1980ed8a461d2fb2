"""`palmgate demo`: the whole flow on drawn hands, in a data directory that is thrown away."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from palmgate.errors import PalmgateError
from palmgate_device.cli.common import Site, say
from palmgate_device.cli.recognise import in_words
from palmgate_device.words import counted

app = typer.Typer()

_NAMES = ("ada", "ben", "cleo")
_ENROLLED_SHOTS = 3


@app.command("demo")
def demo_command(
    context: typer.Context,
    serve: Annotated[
        bool, typer.Option("--serve", help="Serve the console and the door screen, for a browser.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=1, max=65534, help="The console's, with --serve.")
    ] = 8080,
    webcam: Annotated[
        bool, typer.Option("--webcam", help="With --serve: try your own hand.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only write a data set of drawn hands into this folder."),
    ] = None,
) -> None:
    """See the whole flow on drawn hands. It needs no hardware and keeps nothing."""
    site: Site = context.obj
    if save:
        from palmgate.evaluation.drawn_set import write_drawn_set
        from palmgate.pipeline import Pipeline

        write_drawn_set(save, Pipeline(site.config()).trait)
        say(f"Wrote drawn hands to {save}")
        return
    if serve or webcam:
        from palmgate_device.console import demo

        demo.serve(port, webcam)
        return
    from palmgate_device.door.demo import show_door

    with TemporaryDirectory(prefix="palmgate-demo-") as folder:
        _show_recognition(replace(site, data_dir=Path(folder)))
        say()
        show_door(Path(folder), site.config(), say)
    say()
    say("Next: `palmgate demo --serve` shows the web console and the door screen.")


def _show_recognition(site: Site) -> None:
    from palmgate.drawn import DrawnHand, empty_scene

    hands = {name: DrawnHand(seed) for seed, name in enumerate(_NAMES)}
    with site.gate() as gate:
        trait = gate.pipeline.trait
        say(f"Every hand here is drawn, not photographed. Recogniser: {gate.pipeline.name}.")
        say()
        for name, hand in hands.items():
            photos = [hand.photo(shot, trait) for shot in range(_ENROLLED_SHOTS)]
            say(f"  Enrolled {name} with {counted(gate.enroll(name, photos).samples, 'sample')}")
        say()
        ada, ben, cleo = (hand.photo(_ENROLLED_SHOTS, trait) for hand in hands.values())
        stranger = DrawnHand(len(hands)).photo(0, trait)
        for question, decision, expected in (
            ("Is ada's hand ada?", gate.verify("ada", ada), "ada"),
            ("Is ben's hand ada?", gate.verify("ada", ben), None),
            ("Is an empty scene ada?", gate.verify("ada", empty_scene()), None),
            ("Whose is cleo's hand?", gate.identify(cleo), "cleo"),
            ("Whose is a stranger's?", gate.identify(stranger), None),
        ):
            say(f"  {question:<24}{in_words(decision)}")
            if decision.person != expected:
                raise PalmgateError("that answer is wrong; check the config's recogniser")
