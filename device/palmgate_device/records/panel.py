"""The credential that an access panel knows a person by, in its Wiegand layout."""

from dataclasses import dataclass
from enum import StrEnum

from palmgate.errors import InputError


class PanelFormat(StrEnum):
    """The open card formats of 26, 34 and 37 bits."""

    H10301 = "h10301"
    H10306 = "h10306"
    H10304 = "h10304"


_FIELD_BITS = {
    PanelFormat.H10301: (8, 16),
    PanelFormat.H10306: (16, 16),
    PanelFormat.H10304: (16, 19),
}


@dataclass(frozen=True, repr=False)
class PanelCredential:
    """A facility code and a card number. It has no repr, so that no traceback shows it."""

    format: PanelFormat
    facility: int
    number: int

    def __post_init__(self) -> None:
        for field, bits in zip(("facility", "number"), _FIELD_BITS[self.format], strict=True):
            if not 0 <= getattr(self, field) < 2**bits:
                raise InputError(f"in the format {self.format} the {field} is 0 to {2**bits - 1}")

    @property
    def bits(self) -> str:
        """As sent: even parity over the first half, the fields, odd parity over the last half."""
        facility_bits, number_bits = _FIELD_BITS[self.format]
        body = f"{self.facility:0{facility_bits}b}{self.number:0{number_bits}b}"
        half = (len(body) + 1) // 2  # With an odd length, both halves include the middle bit.
        return f"{body[:half].count('1') % 2}{body}{1 - body[-half:].count('1') % 2}"
