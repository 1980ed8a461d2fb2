"""The bridges that a config asks for. Each one's library is imported only then."""

from pathlib import Path

from palmgate.config import Config
from palmgate_device.bridges.settings import MonitoringSettings, MqttSettings, OsdpSettings
from palmgate_device.door.bridge import Bridge

EXTRAS = {"mqtt": "mqtt", "osdp": "osdp", "monitoring": "metrics"}
"""For each table, the extra of the distribution that brings its library."""


def open_bridges(config: Config) -> list[Bridge]:
    """Check the tables and read their secrets. Nothing is connected until a bridge is started."""
    bridges = []
    for table, extra in EXTRAS.items():
        if table in config.values:
            try:
                bridges.append(_open(config, table))
            except ImportError as error:
                advice = f'in Palmgate\'s folder, run: pip install -e ".[{extra}]"'
                raise config.error(table, f"needs the library {error.name}; {advice}") from error
    return bridges


def _open(config: Config, table: str) -> Bridge:
    if table == "mqtt":
        from palmgate_device.bridges.mqtt.bridge import MqttBridge

        return MqttBridge(config.table(table, MqttSettings))
    if table == "osdp":
        from palmgate_device.bridges.osdp.bridge import OsdpBridge

        return OsdpBridge(config.table(table, OsdpSettings))
    from palmgate_device.bridges.monitoring.bridge import MonitoringBridge

    return MonitoringBridge(config.table(table, MonitoringSettings))


def secret_files(config: Config) -> list[Path]:
    """The passwords and keys that the tables name."""
    paths: list[Path | None] = []
    if "mqtt" in config.values:
        mqtt = config.table("mqtt", MqttSettings)
        paths += [mqtt.password_file, mqtt.certificate]
    if "osdp" in config.values:
        paths.append(config.table("osdp", OsdpSettings).key_file)
    return [path for path in paths if path]
