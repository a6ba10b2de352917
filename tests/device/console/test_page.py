"""The page, in Chromium."""

import pytest

from device.roster import roster
from device.simulation.rig import Scene
from device.storage.store import Store
from tests.device.console.browser import DESKTOP, PHONE, chromium, served
from tests.device.service.people import BO
from tests.device.storage.readers import palmlatch

MARKUP = "<img src=x onerror=alert(1)> Zoë"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    with chromium(downloads) as page:
        yield page


@pytest.fixture
def page(browser):
    browser.resize(DESKTOP)
    yield browser
    browser.driver.get("about:blank")
    assert browser.errors() == []


@pytest.fixture
def address(state):
    with served("--state", state, "console") as (_, address):
        yield address


def terms(state):
    with Store(state) as store:
        return {person["name"]: person["terms"] for person in roster(store)}


def test_anyone_can_try_it_in_the_demo(page):
    with served("demo", "--console") as (demo, address):
        page.driver.get(address)
        page.click("Stranger")
        page.find("#caption", "Refused: not an enrolled palm")
        page.click("Owner")
        page.find("#recent li:first-child", "Person 1")
        page.until(lambda: page.run("return document.getElementById('veins').naturalWidth"))
        page.choose("manner", "Far away")
        page.find("#advice", "move the hand closer")
        page.click("None")
        page.click("Swing door")
        page.find("#lock-detail", "Door open")
        page.click("Health")
        page.find("#checks li", "readable: 2 people, 3 palms")
        page.find("#models", "Built in")
        loaded = page.run("return performance.getEntriesByType('resource').map((it) => it.name)")
        assert loaded and all(name.startswith(address.split("?")[0]) for name in loaded)
    assert demo.returncode == 0
    page.find("#warnings", "does not answer")


def test_an_enrolment_is_guided_and_the_lock_obeys(page, state, reader, address):
    page.driver.get(address)
    page.click("Unlock")
    page.find("#lock-state", "Unlocked")
    page.click("Lock now")
    page.find("#lock-state", "Locked")
    assert reader.lock_history == ["held", "released", "held"]

    page.click("Enrol")
    page.type("name", MARKUP)
    page.submit("Start")
    page.find("#enrolment-title", MARKUP)
    reader.hold_for_enrolment(Scene(40))
    reader.skip(60)
    page.find("#toast", f"Enrolled {MARKUP}: one hand")
    page.find("#recent", MARKUP)
    assert MARKUP in terms(state)

    page.click("Enrol")
    page.type("name", "Left behind")
    page.submit("Start")
    page.find("#enrolment-title", "Left behind")
    page.driver.get("about:blank")
    reader.wait_until(lambda: not reader.status().enrolment)
    assert str(reader.notices[-1]) == "enrolment failed: Left behind, cancelled"

    palmlatch(state, "people", "disable", "Bo")
    reader.present(BO)
    page.driver.get(f"{address}#log")
    page.choose("kind", "Refused")
    page.until(lambda: page.find("#events").text.count("score") == 1)
    page.find("#events li", "Disabled · score")


def test_people_and_schedules_are_managed_from_a_phone(page, state, address, downloads):
    page.resize(PHONE)
    page.driver.get(address.split("?")[0])
    page.type("token", "a guess")
    page.click("Open the console")
    page.until(lambda: page.run("return sessionStorage.token") == "a guess")
    page.type("token", address.split("=")[1])
    page.click("Open the console")
    page.find("#warnings", "No reader is running")
    assert "token" not in page.driver.current_url
    page.driver.refresh()

    page.click("People")
    page.click("New schedule")
    page.type("name", "<b>office</b>")
    page.type("hours", "often")
    page.click("Save")
    page.find(".error", "Cannot read 'often'")
    page.type("hours", "weekdays 8:00-18:00")
    page.submit("Save")

    page.click("Bo")
    name = MARKUP + "W" * 60
    page.type("name", name)
    page.choose("schedule", "<b>office</b>")
    page.pick("valid_until", "2040-12-31T17:30")
    page.submit("Save")
    page.find("#people-list", name)
    assert terms(state)[name] == "until 2040-12-31 17:30, schedule <b>office</b>"

    for tab, shown in {"Door": "#recent", "Log": "#events", "People": "#people-list"}.items():
        page.click(tab, "nav a")
        page.find(shown, MARKUP)
        assert page.run("return document.documentElement.scrollWidth") <= PHONE[0]
        assert not page.run("return document.querySelector('.rows img, .rows b')")

    page.click("Ada")
    page.click("Remove")
    page.submit("Erase")
    page.find("#toast", "No administrator is left")
    assert list(terms(state)) == [name]

    page.click("Log", "nav a")
    page.click("Export CSV")
    export = downloads / "palmlatch-log.csv"
    page.until(lambda: export.exists() and "removed,Ada" in export.read_text())
