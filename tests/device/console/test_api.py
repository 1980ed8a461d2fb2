import json
from html.parser import HTMLParser
from urllib.parse import quote

import pytest

from palmgate_device.console.pictures import week_bars
from palmgate_device.operations.restore import opened_backup
from palmgate_device.records.access import Schedule
from palmgate_device.records.week import parse_hours
from support.office import PASSPHRASE

PAGES = ["/", "/enrol", "/people", "/people/1", "/people/1/enrol", "/people/new", "/schedules"]
PAGES += ["/log", "/settings"]


def test_a_change_touches_only_the_fields_given_and_is_all_or_nothing(admin):
    admin.post("/api/groups", json={"name": "Staff", "schedule": None})
    person = {"name": "Ada", "groups": ["staff"], "valid_until": "2030-01-31", "card": "77"}
    added = admin.post("/api/people", json=person).json()
    assert (added["groups"], added["has_card"]) == (["Staff"], True)
    suspended = admin.patch("/api/people/1", json={"suspended": True}).json()
    assert suspended == added | {"suspended": True}
    for mistake in ({"groups": [], "valid_from": "2031-01-01"}, {"valid_untill": "2020-01-01"}):
        assert admin.patch("/api/people/1", json=mistake).status_code == 400
    assert admin.get("/api/people/1").json() == suspended
    assert admin.post("/api/people", json={"name": "Bo", "card": "77"}).status_code == 400
    assert admin.get("/api/people").json()["total"] == 1


def test_the_log_names_who_did_it(admin, visitor):
    token = admin.post("/api/account/tokens", json={"name": "HR", "read_only": False}).json()
    script = visitor(headers={"Authorization": f"Bearer {token['token']}"})
    script.post("/api/people", json={"name": "Ada"})
    admin.post("/api/people/1/code")
    entries = script.get("/api/log?person=ada").json()
    assert [entry["by"] for entry in entries] == ["Morgan (console)", "HR (token)"]
    assert script.get(f"/api/log?person=ada&before={entries[0]['id']}").json() == entries[1:]
    assert len(admin.get("/api/log.csv?person=ada&event=person_added").text.splitlines()) == 2


def test_adding_a_rule_never_replaces_one(admin):
    hours = {"name": "Office", "hours": "Mon 08:00-09:00", "on_holidays": False}
    assert admin.post("/api/schedules", json=hours).is_success
    assert admin.post("/api/groups", json={"name": "Staff", "schedule": "Office"}).is_success
    assert admin.post("/api/schedules", json=hours | {"hours": "daily 0-24"}).status_code == 400
    assert admin.post("/api/groups", json={"name": "staff", "schedule": None}).status_code == 400
    assert admin.put("/api/groups", json={"name": "Staff"}).status_code == 400
    assert admin.get("/api/schedules").json() == [hours]
    assert admin.get("/api/groups").json()[0]["schedule"] == "Office"


def test_a_downloaded_backup_can_be_restored(admin, tmp_path):
    admin.post("/api/people", json={"name": "Ada"})
    assert admin.post("/api/backup", json={"passphrase": "short"}).status_code == 400
    path = tmp_path / "backup"
    path.write_bytes(admin.post("/api/backup", json={"passphrase": PASSPHRASE}).content)
    with opened_backup(path, PASSPHRASE, tmp_path / "new") as staged:
        assert staged.people == 1


def test_no_enrolment_starts_without_consent(admin):
    admin.post("/api/people", json={"name": "Ada"})
    refused = admin.post("/api/people/1/enrolment", json={"consent": False})
    assert (refused.status_code, "consent" in refused.json()["error"]) == (400, True)


def test_names_stay_text_on_every_page(admin, console):
    name = "\"'><img src=x onerror=a>{{7*7}}"
    admin.post("/api/schedules", json={"name": name, "hours": "Mon 8-9"})
    admin.post("/api/groups", json={"name": name, "schedule": name})
    admin.post("/api/holidays", json={"first": "2030-01-01", "name": name})
    admin.post("/api/people", json={"name": name, "groups": [name]})
    admin.post("/api/account/tokens", json={"name": name})
    attributes, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda _, found: attributes.update(key for key, _ in found)
    parser.handle_data = texts.append
    searches = [("/people", {"search": name}), ("/log", {"person": f"{name}?"})]
    for path, query in [*((path, None) for path in PAGES), *searches]:
        texts.clear()
        parser.feed(admin.get(path, params=query).raise_for_status().text)
        assert any("<img src=x onerror=a>{{7*7}}" in text for text in texts), path
    assert "onerror" not in attributes


def test_the_status_page_works_when_the_door_and_the_database_are_down(admin, console):
    (console.data_dir / "palmgate.db").write_bytes(b"rubbish" * 1_000)
    status = admin.get("/").text
    assert "isn't answering" in status and "not a database" in status
    assert admin.get("/people").status_code == admin.post("/api/unlock").status_code == 503


def test_a_night_shift_is_drawn_in_both_days():
    week = week_bars(Schedule("", parse_hours("Sun 18:00-06:00")))
    assert [[(bar.left, bar.width) for bar in day] for day in week] == [
        *([(0, 25)], [], [], [], [], [], [(75, 25)])
    ]


ODD = ["", " ", "\0", "\ud800", "9" * 30, "-1", "0001-01-01", "9999-12-31", "x" * 999]
QUERIES = {
    "/people": ["search", "group", "page"],
    "/log": ["person", "event", "reason", "since", "until", "before"],
    "/api/people": ["search", "name", "limit", "offset"],
    "/api/log.csv": ["person", "since", "until", "before"],
}
BODIES = {
    "/api/people": {"name": "Ada", "card": "", "valid_from": None, "groups": []},
    "/api/holidays": {"first": "2030-01-01", "last": None, "name": ""},
    "/api/schedules": {"name": "Hours", "hours": "Mon 8-9"},
    "/api/groups": {"name": "Staff", "schedule": None},
    "/api/login": {"name": "Ada", "password": "wrong"},
}


@pytest.mark.parametrize("value", ODD, ids=range(len(ODD)))
def test_odd_input_gets_an_answer_and_breaks_no_page(admin, value):
    for path, body in BODIES.items():
        for field in body:
            content = json.dumps(body | {field: [value] if field == "groups" else value})
            headers = {"Content-Type": "application/json"}
            assert admin.post(path, content=content, headers=headers).status_code < 500
    for path, fields in QUERIES.items():
        for field in fields:
            assert (
                admin.get(f"{path}?{field}={quote(value, errors='surrogatepass')}").status_code
                < 500
            )
    assert admin.get("/schedules").is_success and admin.get("/log").is_success


def test_a_year_typed_with_two_digits_is_refused(admin):
    """A browser's date field sends 27 as the year 0027, which has always begun."""
    for path, body in (
        ("/api/people", {"name": "Ada", "valid_from": "0027-03-01"}),
        ("/api/holidays", {"first": "0027-12-25"}),
    ):
        assert "the year in full" in admin.post(path, json=body).json().get("error", "")
    assert (admin.get("/api/people").json()["total"], admin.get("/api/holidays").json()) == (0, [])


def test_broken_json_is_told_in_words(admin):
    answer = admin.post("/api/people", content="{", headers={"Content-Type": "application/json"})
    assert answer.json() == {"error": "the body is not JSON, at character 1"}
