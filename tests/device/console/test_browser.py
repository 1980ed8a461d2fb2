"""The console and the door screen in Chromium, on the real terminal with drawn hands."""

import json
import re
from datetime import datetime, timedelta

import pytest

from palmgate_device.console.demo.site import running_demo
from support import program
from support.console import NAME, PASSWORD
from support.office import PASSPHRASE, all_bytes
from support.ports import free_ports
from support.waiting import eventually

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.browser

PATIENCE_MS = 90_000
PERSON = "Zoë <b>O'Quixote"
OFFLINE_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
REMEMBER_RESULTS = """() => {
    const heading = document.querySelector("h1");
    const note = () => document.body.dataset.said += `|${heading.textContent}`;
    new MutationObserver(note).observe(heading, { childList: true });
}"""
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, button, a")]
    .filter((each) => !(each.labels?.length || each.ariaLabel || each.textContent.trim()))
    .filter((each) => each.checkVisibility()).map((each) => each.outerHTML)"""


@pytest.fixture
def demo(tmp_path):
    unhurried = {"attempt_seconds": 60, "lock": {"seconds": 60}}
    with running_demo(tmp_path / "data", *free_ports(2), **unhurried) as running:
        yield running


@pytest.fixture
def browser():
    """A script's error, or anything that the content policy blocks, fails the test."""
    faults = []
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program("chromium"), args=OFFLINE_FLAGS)
        context = chromium.new_context(reduced_motion="reduce")
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        yield context
        chromium.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def set_up(browser, demo):
    """By keyboard alone."""
    page = browser.new_page()
    page.goto(demo.address)
    expect(page.get_by_text("There is no administrator yet")).to_be_visible()
    page.goto(f"{demo.address}/login#{demo.console.accounts.start_set_up()}")
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type(NAME)
    page.keyboard.press("Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.get_by_role("heading", name="Front door")).to_be_visible()
    return page


def expect_result(screen, words):
    """A result is shown only for a moment, which a busy machine could miss."""
    expect(screen.locator("body")).to_have_attribute("data-said", re.compile(words))


def come_to_the_door(screen, code, visitor):
    expect(screen.get_by_role("heading")).to_contain_text("type your code")
    for key in (*code, "Enter"):
        press(screen, key)
    expect(screen.get_by_role("heading")).to_contain_text("hand")
    press(screen, visitor)


def test_set_up_enrolment_entry_refusal_by_schedule_and_erasure(browser, demo):
    page = set_up(browser, demo)

    go_to(page, "Enrol")
    page.get_by_label("Full name").fill(PERSON)
    page.get_by_label("they agree").check()
    press(page, "Start")
    expect(page.get_by_alt_text("What the camera sees")).to_be_visible()
    press(page, "Show a new hand")
    expect(page.locator(".outline .regions")).to_have_attribute("d", re.compile("^M"))
    expect(page.get_by_role("heading", name=f"{PERSON} is enrolled")).to_be_focused()
    code = page.locator("#code").inner_text()

    go_to(page, "Status")
    screen = browser.new_page()
    screen.goto(demo.screen_address)
    screen.evaluate(REMEMBER_RESULTS)
    come_to_the_door(screen, code, "Show a new hand")
    expect_result(screen, "Come in")
    expect(page.locator("#tiles")).to_contain_text("Unlocked")
    expect(page.locator("#events li").first).to_contain_text(f"Let in {PERSON}")
    assert "Quixote" not in screen.content()

    go_to(page, "Schedules")
    page.get_by_text("New schedule").click()
    form = page.locator("form", has=page.get_by_label("Schedule name"))
    form.get_by_label("Schedule name").fill("Another day")
    another_day = f"{datetime.now() + timedelta(3):%A}"
    for box in form.locator(".days input").all():
        box.set_checked(box.get_attribute("aria-label") == another_day)
    press(page, "Add the schedule")
    expect(page.get_by_text(f"{another_day[:3]} 08:00-18:00")).to_be_visible()
    page.get_by_label("New group").fill("Visitors")
    page.get_by_label("Its schedule").select_option("Another day")
    press(page, "Add the group")
    expect(page.get_by_label("Hours of Visitors")).to_have_value("Another day")
    go_to(page, "People")
    page.get_by_role("link", name=PERSON).click()
    page.get_by_label("Visitors").check()
    press(page, "Save")
    expect(page.get_by_text("Groups: Visitors")).to_be_visible()
    eventually(lambda: demo.console.door.status().enrolment is None, 60)
    come_to_the_door(screen, code, "Show a new hand")
    expect_result(screen, "You may not enter now")
    go_to(page, "Log")
    expect(page.locator(".events li").first).to_contain_text("outside their scheduled hours")

    page.get_by_role("link", name=PERSON).first.click()
    with page.expect_download() as download:
        press(page, "Export")
    assert json.loads(download.value.path().read_text())["person"]["name"] == PERSON
    press(page, "Erase person")
    page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    expect(page.get_by_text("1 person")).to_be_visible()
    go_to(page, "Log")
    expect(page.locator(".events li", has_text="Let in")).to_contain_text("an erased person")
    assert b"Quixote" not in all_bytes(demo.console.data_dir)
    assert "Quixote" not in page.request.get(f"{demo.address}/api/status").text()

    expect(screen.get_by_role("heading")).to_contain_text("type your code")
    press(screen, "A stranger tries her code")
    expect_result(screen, "Not recognised")


def test_the_rest_of_an_office_managers_day_on_a_phone(browser, demo):
    page = set_up(browser, demo)
    page.set_viewport_size({"width": 360, "height": 740})
    press(page, "Unlock now")
    expect(page.locator("#events li").first).to_contain_text(f"By {NAME} (console)")

    def choose_roster(text):
        file = {"name": "staff.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.get_by_label("A spreadsheet").set_input_files(file)

    page.goto(f"{demo.address}/people/import")
    choose_roster("Name;Group\nBen;Staff\nCleo;Stuff\n")
    expect(page.get_by_role("row").last).to_contain_text("3Cleogroups: there is no group")
    expect(page.get_by_role("button", name="Import")).to_be_hidden()
    choose_roster(f"Name;Group\nBen;Staff\n{'Long' * 40};Staff\n")
    press(page, "Import")
    expect(page.get_by_text("3 people")).to_be_visible()

    page.get_by_role("link", name="Add with a card").click()
    page.get_by_label("Full name").fill("ben")
    page.get_by_label("Card number").fill("12345")
    press(page, "Add, and show their code")
    expect(page.get_by_role("alert")).to_contain_text("is here already")
    page.get_by_label("Full name").fill("Cleo")
    press(page, "Add, and show their code")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"\d{6}"))
    press(page, "Done")
    press(page, "Suspend")
    expect(page.locator(".badge")).to_have_text("Suspended")

    go_to(page, "Enrol")
    page.get_by_label("Full name").fill("BEN")
    page.get_by_label("they agree").check()
    press(page, "Start")
    press(page, "Same person")
    expect(page.get_by_text("0 of 5 samples")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("cancelled")

    go_to(page, "Settings")
    expect(page.get_by_text("1 in 100,000")).to_be_visible()
    expect(page.locator(".facts")).not_to_contain_text("Off")
    page.get_by_label("Passphrase, of").fill(PASSPHRASE)
    page.get_by_label("The passphrase again").fill(PASSPHRASE)
    with page.expect_download() as download:
        press(page, "Download a backup")
    assert download.value.path().read_bytes().startswith(b"palmgate backup")

    for path in (
        "",
        "enrol",
        "people",
        "people/3",
        "people/import",
        "schedules",
        "log",
        "settings",
    ):
        page.goto(f"{demo.address}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.evaluate(UNLABELLED) == [], path

    press(page, "Log out")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_role("heading", name="Front door")).to_be_visible()
