"""The [console] table of the config."""

from ipaddress import IPv4Address
from typing import Annotated, Self

from pydantic import Field, IPvAnyAddress, model_validator

from palmgate.plugin import ConfigPath, Options

HostName = Annotated[str, Field(pattern=r"^[\w-]{1,63}(\.[\w-]{1,63})*$", max_length=253)]


class ConsoleSettings(Options):
    """Where the console and the door screen listen."""

    enabled: bool = True
    host: IPvAnyAddress = IPv4Address("127.0.0.1")
    """The console's address. Any but loopback, such as "0.0.0.0", is served over TLS only."""
    port: int = Field(default=8080, ge=1, le=65_535)
    screen_port: int = Field(default=8081, ge=1, le=65_535)
    """The door screen's port, which is always on loopback."""
    names: tuple[HostName, ...] = ()
    """DNS names that the console is reached by, besides the device's own host name."""
    certificate: ConfigPath | None = None
    """Your own certificate chain, as PEM. Without one, a certificate is generated."""
    key: ConfigPath | None = None
    """Its private key, as PEM."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.certificate is None) != (self.key is None):
            raise ValueError("give both certificate and key, or neither")
        if self.port == self.screen_port:
            raise ValueError("the door screen needs a port of its own; change screen_port")
        return self

    @property
    def tls(self) -> bool:
        return self.certificate is not None or not self.host.is_loopback
