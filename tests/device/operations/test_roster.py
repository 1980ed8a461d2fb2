from datetime import date

import pytest

from palmgate.errors import InputError
from palmgate_device.records.dates import DateOrder, parse_date
from support.office import add_cardholder, logged


@pytest.fixture
def plan(office):
    office.rules.set_group("Staff", None)
    office.rules.set_group("Lab", None)
    return lambda text, order=None: office.roster.plan(text.encode(), "roster.csv", order)


@pytest.mark.parametrize(
    "text",
    [
        'name,groups,valid_until,card\nZoë Müller,"Staff, Lab",2027-03-25,00123\n',
        "\ufeffStaff list;;\r\n\r\nFirst Name;Last Name;Group;End date;Card Number;\r\n"
        "Zoë;Müller;lab|STAFF;25.03.2027;123;\r\n;;;;;\r\n",
        "Full name\tGroups\tExpires\tBadge\tDesk\nZoë  Müller\tStaff;Lab\t3/25/27 0:00\t123\t7",
        "Forename,Surname,Group(s),Expiry date,Card No.\nZoë,Müller,Staff;Lab,25-Mar-27,123",
        "FirstName,LastName,Groups,ValidUntil (d/m/y),Badge #\nZoë,Müller,Staff;Lab,25/3/27,123",
        "Given name,Family name,Groups,Last day,Card ID\nZoë,Müller,Staff;Lab,2027-03-25,123",
    ],
)
def test_spreadsheets_of_one_roster_give_one_result(office, plan, text):
    office.roster.apply(plan(text))
    (zoe,) = office.records.profiles.search()
    assert (zoe.name, zoe.groups) == ("Zoë Müller", ("Lab", "Staff"))
    assert zoe.valid_until == date(2027, 3, 25)
    assert office.records.credentials.claim("0000000123").person.id == zoe.id


@pytest.mark.parametrize(
    "text",
    ["2027-03-04T00:00:00", "2027/3/4", "20270304", "4 Mar 2027", "Thursday, March 4th, 2027"],
)
def test_dates_that_need_no_order(text):
    assert parse_date(text) == date(2027, 3, 4)


def test_an_ambiguous_date_is_settled_by_the_file_or_the_user_and_never_guessed(plan):
    text = "name,valid until\nAda,01/02/2027\n"
    assert "2027-01-02 or 2027-02-01" in plan(text).rows[0].error
    assert plan(text, DateOrder.MONTH_FIRST).rows[0].valid_until == date(2027, 1, 2)
    assert plan(text + "Bo,13/02/2027").rows[0].valid_until == date(2027, 2, 1)
    assert plan(text + "Bo,13/02/2027\nCy,02/13/2027").rows[0].error


def test_errors_are_by_row_and_nothing_is_imported(office, plan):
    add_cardholder(office, "Old hand", "777")
    planned = plan(
        "name,group,from,until,card,suspended,notes\n"
        "Ada,Staff,,,1,,\nADA,,,,,,\n,Staff,,,,,\nBo,Stuff,,,,,\nCy,,2027-02-01,2027-01-01,,,\n"
        "Di,,,46000,,,\nEd,,,,01,,\nFay,,,,777,,\nGus,,,,1.2E+15,,\nHal,,,,,maybe,\n"
    )
    expected = ["same name", "a name must", "no group named", "before it starts", "not a date"]
    expected += ["same card", "belongs to", "rounded", "yes or no"]
    assert [row.line for row in planned.errors] == list(range(3, 12))
    assert all(words in row.error for words, row in zip(expected, planned.errors, strict=True))
    assert planned.ignored_columns == ("notes",)
    with pytest.raises(InputError, match="line 3"):
        office.roster.apply(planned)
    assert office.records.profiles.count() == 1


def test_empty_cells_lift_no_limit_and_importing_twice_changes_nothing(office, plan):
    text = "name,groups,valid until,suspended,card\nAda,Staff,2027-01-01,yes,5\n"
    office.roster.apply(plan(text))
    before = office.people.show("Ada")
    entries = logged(office, person_id=before.id)
    for again in (text, "name,groups,valid until,suspended,card\nada,,,,\n"):
        office.roster.apply(plan(again))
    assert office.people.show("Ada") == before
    assert logged(office, person_id=before.id) == entries


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("who,group\nAda,Staff", "no header row with the columns name"),
        ("name\n", "1 to 20,000 rows"),
        ("name\n" + "a\n" * 20_001, "1 to 20,000 rows"),
        ("name,until,expires\nAda,,", "mean the same"),
        ("Name;Surname\nAda;Lovelace", "whole name"),
        ("Name;First name\nLovelace;Ada", "whole name"),
    ],
    ids=["no name", "empty", "too long", "two end dates", "name is first", "name is last"],
)
def test_a_file_that_cannot_be_read_says_why(plan, text, cause):
    with pytest.raises(InputError, match=cause):
        plan(text)


def test_september_as_british_spreadsheets_write_it():
    assert parse_date("4-Sept-27") == parse_date("4 September 2027") == date(2027, 9, 4)


@pytest.mark.parametrize("remark", ["none", "yes", "to do"])
def test_a_remark_in_the_card_column_replaces_no_card(plan, remark):
    assert "card number" in plan(f"name,card\nAda,{remark}").rows[0].error


def test_the_date_that_payroll_systems_write_for_no_end(office, plan):
    office.roster.apply(plan("name,from,to\nAda,01.03.2020,31.12.9999"))
    assert office.people.show("Ada").valid_until == date.max
