"""`palmgate doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from palmgate_device.cli.common import AsJson, Exit, Site, say, say_json, warn

app = typer.Typer()


@app.command("doctor")
def doctor_command(
    context: typer.Context,
    focus: Annotated[
        bool, typer.Option("--focus", help="Wait for a hand, and measure where to focus.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation, and say how to mend it. Exits 2 if a check fails."""
    from palmgate_device.doctor.disk import become_owner
    from palmgate_device.doctor.examination import Examination
    from palmgate_device.doctor.finding import Verdict

    site: Site = context.obj
    config_path = site.config_path.absolute() if site.config_path else None
    data_dir = site.data_dir.absolute()
    become_owner(data_dir)
    if focus:
        warn("Hold your open hand where people will, until the checks end.")
    findings = {}
    for name, finding in Examination(config_path, data_dir).findings(focus):
        findings[name] = finding
        if not as_json:
            say(f"{finding.verdict:<8} {name:<12} {finding.found}")
            if finding.mend:
                say(f"{'':<21} -> {finding.mend}")
    if as_json:
        say_json({name: asdict(finding) for name, finding in findings.items()})
    if any(finding.verdict is Verdict.FAILED for finding in findings.values()):
        raise typer.Exit(Exit.ERROR)
