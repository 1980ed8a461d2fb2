"""The console: its pages and its API, behind the guard."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from palmgate_device.console import pages
from palmgate_device.console.admission import admit
from palmgate_device.console.api import account, door, log, people, rules
from palmgate_device.console.api.shapes import Problem
from palmgate_device.console.context import Console
from palmgate_device.console.guard import Guard
from palmgate_device.console.tls import host_names
from palmgate_device.console.web import new_app
from palmgate_device.operations.roster import MAX_ROSTER_BYTES


def console_app(console: Console) -> FastAPI:
    app = new_app(
        console,
        error_pages=True,
        title="Palmgate",
        version=version("palmgate"),
        openapi_url="/api/openapi.json",
    )
    app.include_router(pages.router, include_in_schema=False)
    # This only describes tokens in the OpenAPI document. The guard has checked them by then.
    described = Depends(HTTPBearer(auto_error=False))
    for module in (door, people, rules, log, account):
        app.include_router(
            module.router,
            prefix="/api",
            dependencies=[described],
            responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        )
    app.add_middleware(
        Guard,
        names=host_names(console.settings),
        admit=admit,
        larger_bodies={"/api/roster": MAX_ROSTER_BYTES},
    )
    return app
