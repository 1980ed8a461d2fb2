import re

import pytest
from starlette.testclient import TestClient

from palmgate_device.console import accounts, pages, screen
from palmgate_device.console.accounts import ACCOUNTS_FILE, SET_UP_SECONDS
from palmgate_device.console.guard import MAX_BODY_BYTES
from palmgate_device.console.sessions import IDLE_SECONDS, LONGEST_SECONDS
from support.console import NAME, PASSWORD, log_in
from support.office import all_bytes

REAL_HASHER = accounts.hasher
OPEN = {("GET", "/login"), ("POST", "/api/login")}


@pytest.fixture(scope="module")
def routes(app):
    """Every method and path, with a person's id filled in."""
    found = {("GET", app.openapi_url)}
    found |= {(m.upper(), path) for path, item in app.openapi()["paths"].items() for m in item}
    found |= {(method, route.path) for route in pages.router.routes for method in route.methods}
    assert len(found) > 50
    return sorted((method, path.replace("{person_id}", "1")) for method, path in found)


def is_turned_away(response):
    to_log_in = response.status_code == 303 and response.headers["location"] == "/login"
    return response.status_code in (401, 403) or to_log_in


def answered(client, routes):
    return {route for route in routes if not is_turned_away(client.request(*route))}


def bearing(visitor, token):
    return visitor(headers={"Authorization": f"Bearer {token}"})


def attempt(client, password, name=NAME):
    return client.post("/api/login", json={"name": name, "password": password})


def test_no_route_answers_without_the_right_credentials(routes, visitor, console, admin):
    admin.post("/api/people", json={"name": "Ada"})
    revoked = console.accounts.add_token("old", read_only=False)
    console.accounts.revoke_token("old")
    logged_out = log_in(visitor(), console.accounts, "Gone")
    stale = visitor(cookies=dict(logged_out.cookies), headers=logged_out.headers)
    logged_out.post("/api/account/logout")
    strangers = [visitor(), visitor(cookies={"palmgate": "guess"}), stale]
    strangers += [
        bearing(visitor, token) for token in (revoked, "guess", admin.cookies["palmgate"])
    ]
    for stranger in strangers:
        with stranger:
            assert answered(stranger, routes) == OPEN
    with bearing(visitor, console.accounts.start_set_up()) as installer:
        assert answered(installer, routes) == OPEN | {("POST", "/api/setup")}
    others = [route for route in routes if route[1] not in ("/api/setup", "/api/account/logout")]
    assert answered(admin, others) == set(others)


@pytest.mark.parametrize(
    "path",
    ["/static/%2e%2e/api/people", "/static/..%2fapp.py", "//api/people", "/docs", "/login/../log"],
)
def test_no_other_path_answers(visitor, path):
    response = visitor().get(f"http://localhost:8080{path}")
    assert response.status_code == 404 or is_turned_away(response)


def test_what_tokens_may_do(routes, visitor, console):
    api = {route for route in routes if route[1].startswith("/api/")}
    allowed = {r for r in api if not re.match("/api/(account|preview|setup)", r[1])} | OPEN
    with bearing(visitor, console.accounts.add_token("writer", read_only=False)) as writer:
        assert answered(writer, routes) == allowed
    with bearing(visitor, console.accounts.add_token("reader", read_only=True)) as reader:
        assert answered(reader, routes) == {route for route in allowed if route[0] == "GET"} | OPEN


def test_every_change_needs_the_csrf_token_and_our_origin(routes, admin):
    changes = [route for route in routes if route[0] != "GET"]
    admin.headers["Origin"] = "http://localhost:8081"
    assert answered(admin, changes) == set()
    del admin.headers["Origin"], admin.headers["X-CSRF-Token"]
    assert answered(admin, changes) == {("POST", "/api/login")}


@pytest.mark.parametrize(
    ("host", "code"),
    [("door.example", 400), ("localhost.example", 400), ("", 400), ("[", 400), ("[::1]:80", 200)],
)
def test_only_our_own_names_are_answered(visitor, host, code):
    assert visitor().get("/login", headers={"Host": host}).status_code == code


def test_every_answer_has_the_content_policy(visitor, admin):
    for response in (admin.get("/"), admin.get("/nothing"), visitor().get("/api/people")):
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        assert response.headers["Cache-Control"] == "no-store"


def test_bodies_are_limited(visitor, admin):
    assert visitor().post("/api/login", content=b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    assert visitor().post("/api/login", content=iter([b"{}"])).status_code == 411
    assert admin.post("/api/roster", content=b" " * 5_000_001).status_code == 413
    assert admin.post("/api/roster", content=b"name\nAda" + b"\n" * 100_000).json()["rows"] == 1


def test_a_set_up_link_works_once_and_for_an_hour(visitor, console, monkeypatch):
    body = {"name": NAME, "password": PASSWORD}
    assert visitor().post("/api/setup", json=body).status_code == 401
    installer = bearing(visitor, console.accounts.start_set_up())
    assert installer.post("/api/setup", json=body | {"password": "short"}).status_code == 400
    assert [installer.post("/api/setup", json=body).status_code for _ in range(2)] == [204, 401]
    token, later = console.accounts.start_set_up(), accounts.time.time() + SET_UP_SECONDS
    monkeypatch.setattr(accounts.time, "time", lambda: later)
    assert not console.accounts.may_set_up(token)


def test_secrets_are_stored_only_as_hashes(visitor, console, monkeypatch):
    monkeypatch.setattr(accounts, "hasher", REAL_HASHER)
    admin = log_in(visitor(), console.accounts)
    token = admin.post("/api/account/tokens", json={"name": "script"}).json()["token"]
    attempt(visitor(), "wrong", name=PASSWORD)
    secrets = (PASSWORD, token, console.accounts.start_set_up(), admin.cookies["palmgate"])
    stored = all_bytes(console.data_dir)
    assert not [secret for secret in secrets if secret.encode() in stored]
    assert "$argon2id$v=19$m=65536,t=3" in (console.data_dir / ACCOUNTS_FILE).read_text()


def test_guessing_is_slowed_and_does_not_shut_the_administrator_out(visitor, admin, clock):
    guesser = visitor("192.0.2.66")
    assert [attempt(guesser, "wrong").status_code for _ in range(7)] == [401] * 5 + [429] * 2
    assert attempt(guesser, PASSWORD).headers["Retry-After"] == "5"
    assert attempt(visitor(), PASSWORD).status_code == 204
    assert len(admin.get("/api/log?event=log_in_failed").json()) == 1
    clock.wait(5)
    assert attempt(guesser, PASSWORD).status_code == 204


def test_guessing_from_many_addresses_is_slowed_too(visitor, admin):
    codes = [attempt(visitor(f"192.0.2.{number}"), "wrong").status_code for number in range(11)]
    assert codes == [401] * 10 + [429]


def test_a_page_that_only_refreshes_itself_is_logged_out(admin, clock):
    clock.wait(IDLE_SECONDS - 1)
    assert admin.get("/", headers={"X-Poll": "1"}).status_code == 200
    clock.wait(2)
    assert is_turned_away(admin.get("/"))


def test_even_a_busy_log_in_expires(admin, clock):
    for _ in range(LONGEST_SECONDS // IDLE_SECONDS):
        clock.wait(IDLE_SECONDS)
        assert admin.get("/people/import").status_code == 200
    clock.wait(1)
    assert is_turned_away(admin.get("/people/import"))


def test_a_new_password_or_a_removal_ends_other_log_ins(visitor, admin, console):
    phone, colleague = visitor(), log_in(visitor(), console.accounts, "Sam")
    cookie = attempt(phone, PASSWORD).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert admin.delete("/api/account/administrators?name=morgan").status_code == 400
    assert admin.delete("/api/account/administrators?name=sam").status_code == 204
    change = {"current": "wrong", "new": "another long password"}
    assert admin.put("/api/account/password", json=change).status_code == 400
    assert admin.put("/api/account/password", json=change | {"current": PASSWORD}).is_success
    assert [each.get("/api/people").status_code for each in (admin, phone, colleague)] == [
        200,
        401,
        401,
    ]


def test_the_door_screen_has_no_console_route(routes, console):
    with TestClient(screen.screen_app(console), "http://127.0.0.1:8081") as client:
        assert {r for r in routes if client.request(*r).status_code != 404} == {("GET", "/")}
        assert set(client.get("/state").json()) == {"prompt", "text", "typed", "wait_seconds"}
        assert client.get("/state").json()["prompt"] == "out_of_service"
        assert client.get("/", headers={"Host": "door.example"}).status_code == 400
        foreign = {"Origin": "http://door.example"}
        assert client.post("/key", json={"key": "1"}, headers=foreign).status_code == 403
