"""`palmgate plugins`."""

import json
from typing import TYPE_CHECKING, Any

import typer

from palmgate.errors import ConfigError
from palmgate_device.cli.common import AsJson, say, say_json

if TYPE_CHECKING:
    from palmgate.plugin import Kind

app = typer.Typer()


@app.command("plugins")
def plugins_command(as_json: AsJson = False) -> None:
    """List the installed plugins and their options."""
    from palmgate import host
    from palmgate.plugin import Kind

    listed = [_described(kind, name) for kind in Kind for name in host.installed(kind)]
    if as_json:
        say_json(listed)
        return
    for plugin in listed:
        default = " (default)" if plugin["default"] else ""
        say(f"[{plugin['kind']}] {plugin['name']}{default}: {plugin['summary']}")
        for key, option in plugin["options"].items():
            value = "" if option["default"] is None else f" = {json.dumps(option['default'])}"
            choices = f" One of: {', '.join(option['choices'])}." if option["choices"] else ""
            say(f"    {key}{value}  # {option['help']}{choices}")
        say()


def _described(kind: "Kind", name: str) -> dict[str, Any]:
    from palmgate import host
    from palmgate.config import DEFAULT_PLUGINS

    described = {"kind": kind, "name": name, "default": DEFAULT_PLUGINS[kind] == name}
    try:
        plugin = host.load(kind, name)
    except ConfigError as error:
        return {**described, "summary": f"BROKEN: {error}", "options": {}}
    schema = plugin.options.model_json_schema()
    options = {
        key: {
            "default": field.get("default"),
            "help": " ".join(field.get("description", "").split()),
            "choices": _choices(field, schema.get("$defs", {})),
        }
        for key, field in schema["properties"].items()
    }
    return {**described, "summary": plugin.summary, "options": options}


def _choices(field: dict[str, Any], definitions: dict[str, Any]) -> list[str]:
    field = definitions.get(field.get("$ref", "").rpartition("/")[2], field)
    nested = [choice for each in field.get("anyOf", []) for choice in _choices(each, definitions)]
    return [*map(str, field.get("enum", [])), *nested]
