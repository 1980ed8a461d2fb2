import pytest

from palmgate.errors import InputError
from palmgate_device.records.credentials import Credential
from palmgate_device.records.panel import PanelCredential, PanelFormat
from support.office import add_cardholder, all_bytes, fill


def test_a_card_asks_for_its_own_holders_code(office):
    ada, code = add_cardholder(office, "Ada", "00:04:A2:19")
    _, other = add_cardholder(office, "Bo", "2002")
    credentials = office.records.credentials
    claim = credentials.claim("04a219")
    assert (claim.person.name, claim.kind, claim.needs_code) == ("Ada", Credential.CARD, True)
    assert not credentials.claim(code).needs_code
    assert credentials.is_code_of(ada, code)
    assert not any(credentials.is_code_of(ada, wrong) for wrong in (other, "04a219", "", "0"))


def test_a_new_code_ends_the_old_one(office):
    _, old = add_cardholder(office, "Ada", "1001")
    new = office.people.issue_code("Ada")
    assert (len(new), new.isdigit()) == (6, True)
    assert office.records.credentials.claim(old).person is None
    assert office.records.credentials.claim(new).person.name == "Ada"


def test_codes_grow_with_the_number_of_people(office):
    fill(office, people=1_000, events=1)
    assert len(office.people.issue_code("Person 1")) == 7


def test_nobody_can_be_given_anothers_card_or_a_code_as_a_card(office):
    _, code = add_cardholder(office, "Ada", "1001")
    office.people.add("Bo")
    for card in ("01001", code, "0000", "1.23E+15", "12;34", "9" * 65):
        with pytest.raises(InputError):
            office.people.set_card("Bo", card)
    assert not office.people.show("Bo").has_card


def test_no_secret_is_in_the_files(office):
    ada, code = add_cardholder(office, "Ada", "4815162342")
    panel = PanelCredential(PanelFormat.H10304, 54321, 424242)
    office.people.set_panel("Ada", panel)
    assert office.records.credentials.panel(ada) == panel
    stored = all_bytes(office.records.store.data_dir)
    assert not [each for each in (code, "4815162342", "424242") if each.encode() in stored]
    assert "424242" not in repr(panel)


@pytest.mark.parametrize(
    ("layout", "facility", "number", "bits"),
    [
        ("h10301", 1, 1, "1 00000001 0000000000000001 0"),
        ("h10301", 3, 0x1003, "1 00000011 0001000000000011 1"),
        ("h10306", 1, 3, "1 0000000000000001 0000000000000011 1"),
        # The one set bit is the middle one, which counts in both parities.
        ("h10304", 0, 1 << 17, "1 0000000000000000 0100000000000000000 0"),
    ],
)
def test_panel_bits_against_examples_worked_by_hand(layout, facility, number, bits):
    assert PanelCredential(PanelFormat(layout), facility, number).bits == bits.replace(" ", "")


def test_a_panel_number_that_would_be_cut_is_refused():
    with pytest.raises(InputError, match="0 to 65535"):
        PanelCredential(PanelFormat.H10301, 1, 65_536)
