"""A console for tests, in this process or behind real ports."""

import re

import httpx

NAME, PASSWORD = "Morgan", "a long enough password"


def log_in(client: httpx.Client, accounts, name=NAME):
    """Make an administrator, and leave the client with their cookie and CSRF token."""
    token = {"Authorization": f"Bearer {accounts.start_set_up()}"}
    made = client.post("/api/setup", json={"name": name, "password": PASSWORD}, headers=token)
    assert made.status_code == 204, made.text
    page = client.get("/people/import").text
    client.headers["X-CSRF-Token"] = re.search(r'"csrf-token" content="(\w+)"', page)[1]
    return client
