"""The [mqtt], [osdp] and [monitoring] tables. A bridge is on when its table is in the config."""

from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, IPvAnyAddress, model_validator

from palmgate.errors import ConfigError
from palmgate.plugin import ConfigPath, Options

Port = Annotated[int, Field(ge=1, le=65_535)]
Topic = Annotated[str, Field(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=200)]

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_SECRET_BYTES = 4_096


class MqttSettings(Options):
    host: str = Field(pattern=r"^[\w:-]{1,63}(\.[\w-]{1,63})*\.?$", max_length=253)
    """The broker's name or address. Its certificate must be for that name."""
    id: str = Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)
    """This door in the topics. It has no default, since two doors must never share one."""
    port: Port | None = None
    """By default 8883, or 1883 without TLS."""
    tls: bool = True
    ca_file: ConfigPath | None = None
    """The certificate of whoever signed the broker's. By default, the system's list."""
    certificate: ConfigPath | None = None
    """This door's own certificate and key, in one PEM file, if the broker asks for one."""
    username: str | None = Field(default=None, min_length=1, max_length=200)
    password_file: ConfigPath | None = None
    prefix: Topic = "palmgate"
    discovery_prefix: Topic = "homeassistant"
    remote_unlock: bool = False
    """Let whoever may publish to this door's unlock topic open the door."""

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.tls else 1883)

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.password_file and not self.username:
            raise ValueError("password_file needs a username")
        if (self.ca_file or self.certificate) and not self.tls:
            raise ValueError("ca_file and certificate need tls = true")
        protected = self.tls and (self.password_file or self.certificate)
        if self.remote_unlock and not protected and self.host not in LOOPBACK:
            raise ValueError(
                "anyone on the network could open the door; "
                "remote_unlock needs tls, and a password_file or a certificate"
            )
        return self


class OsdpSettings(Options):
    device: ConfigPath
    """The RS-485 adapter, best by its path under /dev/serial/by-id."""
    key_file: ConfigPath
    """The secure channel's base key, as 32 hexadecimal digits."""
    address: int = Field(default=0, ge=0, le=126)
    baud_rate: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600


class MonitoringSettings(Options):
    host: IPvAnyAddress = IPv4Address("127.0.0.1")
    """The address to listen on. There is no log-in, so open it to a trusted network only."""
    port: Port = 9464


def read_secret(path: Path) -> bytes:
    """A password or key, without the line end that an editor adds."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SECRET_BYTES + 1)
    except OSError as error:
        raise ConfigError(
            f"{path}: {error.strerror}; the service must be able to read it"
        ) from error
    secret = content.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
    if not secret or len(content) > MAX_SECRET_BYTES:
        raise ConfigError(f"{path}: must hold one password or key, and nothing else")
    return secret
