"""The certificate that the console makes for itself when the installer brings none."""

import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from palmgate.errors import ConfigError
from palmgate.files import make_private_folder, write_private
from palmgate_device.console.settings import ConsoleSettings

CERTIFICATE_FILE = "console.pem"
# A Pi may not know the date when it makes the certificate. RFC 5280 has an end that means "none".
_VALID = (datetime(2020, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC))


def host_names(settings: ConsoleSettings) -> list[str]:
    """The DNS names that the console answers to, the likeliest first."""
    own = socket.gethostname().casefold()
    names = [*settings.names, f"{own.partition('.')[0]}.local", own, "localhost"]
    return list(dict.fromkeys(name.encode("idna").decode().casefold() for name in names))


def address(settings: ConsoleSettings) -> str:
    """Where a browser finds the console."""
    host = f"[{settings.host}]" if settings.host.version == 6 else str(settings.host)
    if settings.tls and (settings.host.is_unspecified or settings.names):
        host = host_names(settings)[0]
    return f"{'https' if settings.tls else 'http'}://{host}:{settings.port}"


def certificate_and_key(settings: ConsoleSettings, data_dir: Path) -> tuple[Path, Path]:
    """The installer's own, or else a generated pair, which is kept until the names change."""
    if settings.certificate and settings.key:
        return settings.certificate, settings.key
    path = data_dir / CERTIFICATE_FILE
    names: list[x509.GeneralName] = [x509.DNSName(name) for name in host_names(settings)]
    if not settings.host.is_unspecified:
        names.append(x509.IPAddress(settings.host))
    make_private_folder(data_dir)
    if not path.exists():
        write_private(path, _generated(names), replace=False)
    if (
        list(_read(path).extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
        != names
    ):
        write_private(path, _generated(names))
    return path, path


def fingerprint(certificate: Path) -> str:
    """SHA-256, as a browser shows it."""
    return _read(certificate).fingerprint(hashes.SHA256()).hex(":").upper()


def _read(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"{path}: not a readable PEM certificate; replace or delete it"
        ) from error


def _generated(names: Sequence[x509.GeneralName]) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Palmgate console")])
    certificate = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), *_VALID
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        # Whoever trusts this certificate must not thereby trust others signed with its key.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem) + private
