import json
from contextlib import closing

import pytest

from device.console.feed import Feed
from device.console.server import create_app
from device.roster import roster
from device.simulation.rig import Scene
from device.storage.store import Store
from tests.device.service.people import ADA
from tests.device.storage.readers import files, palmlatch

TOKEN = "the-token"


@pytest.fixture
def client(state):
    with closing(Feed(state)) as feed:
        client = create_app(state, TOKEN, feed).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TOKEN}"
        yield client


def person(state, name):
    with Store(state) as store:
        return next((each for each in roster(store) if each["name"] == name), None)


def every_request(client):
    for rule in client.application.url_map.iter_rules():
        if rule.rule.startswith("/api"):
            yield from ((method, rule.rule) for method in rule.methods)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer another-token"}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Host": "door.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://door.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_every_request_is_guarded(client, headers, status):
    answers = {
        client.open(path, method=method, headers=headers).status_code
        for method, path in every_request(client)
    }
    assert answers == {status}


def test_a_tunnel_may_use_another_port(client):
    own = {"Host": "127.0.0.1:9", "Origin": "http://127.0.0.1:9", "Sec-Fetch-Site": "same-origin"}
    assert client.get("/api/people", headers=own).json["found"] == 2


def test_the_page_needs_the_token_and_may_load_only_its_own_files(client):
    assert client.get("/").status_code == 401
    page = client.get(f"/?token={TOKEN}")
    assert page.status_code == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert page.headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in page.headers


def test_a_real_reader_has_no_simulator(client):
    assert client.post("/api/simulation/exit_button").status_code == 404


def test_lists_are_those_of_the_commands(client, state):
    def listed(*command):
        return json.loads(palmlatch(state, *command, "--json").output)

    assert client.get("/api/people").json["people"] == listed("people", "list")
    assert client.get("/api/models").json["models"] == listed("model", "list")
    assert client.get("/api/log?person=bo").json["events"][::-1] == listed("log", "--person", "bo")
    assert client.get("/api/log.csv").data == palmlatch(state, "log", "--csv").stdout_bytes


def test_a_change_leaves_the_other_rules_alone(client, state):
    path = f"/api/people/{person(state, 'Bo')['id']}"
    palmlatch(state, "people", "set", "Bo", "--until", "2040-01-01")
    client.patch(path, data={"name": "Bø", "enabled": "false"})
    assert person(state, "Bø")["terms"] == "disabled, until 2040-01-02 00:00"
    client.patch(path, data={"valid_until": "none", "enabled": "true"})
    assert person(state, "Bø")["terms"] == ""


@pytest.mark.parametrize(
    ("method", "path", "data", "cause"),
    [
        ("PATCH", "people/{}", {"name": "ada", "admin": "true"}, "already named Ada"),
        ("PATCH", "people/{}", {"name": "a\nb"}, "control characters"),
        ("PATCH", "people/{}", {"name": "Cy", "valid_from": "soon"}, "not a date"),
        ("PATCH", "people/{}", {"schedule": "nights"}, "no schedule is named"),
        ("DELETE", "people/gone", {}, "has been removed"),
        ("DELETE", "people/{}/left", {}, "no left palm"),
        ("PUT", "schedules", {"name": "office", "hours": "often"}, "cannot read"),
        ("GET", "log?kind=gossip", {}, "choose a kind"),
        ("GET", "log?since=yesterday", {}, "not a date"),
        ("POST", "unlock", {}, "no reader is running"),
    ],
)
def test_bad_input_names_the_cause_and_changes_nothing(client, state, method, path, data, cause):
    path = "/api/" + path.format(person(state, "Bo")["id"])
    before = files(state)
    answer = client.open(path, method=method, data=data)
    assert answer.status_code >= 400 and cause in answer.json["error"]
    assert files(state) == before


def test_checking_health_leaves_the_devices_free_for_a_service_that_starts(client):
    results = {row["check"]: row["result"] for row in client.post("/api/doctor").json["checks"]}
    assert (results["service"], results["pins"], results["camera"]) == (
        "failed",
        "skipped",
        "skipped",
    )


def test_the_live_view_advises_and_stores_nothing(client, state, reader):
    reader.show(Scene(ADA.identity, scale=0.6))
    people = (state / "people.db").read_bytes()
    names = set(files(state)) | {state / "log.db-journal"}
    view = client.get("/api/view").json
    assert all(view[picture].startswith("data:image/jpeg") for picture in ("frame", "roi", "veins"))
    advice = {gauge["name"]: gauge["advice"] for gauge in view["gauges"] if gauge["advice"]}
    assert advice == {"distance": "move the hand closer"}
    reader.show(Scene(ADA.identity, on_screen=True))
    assert "lit by something else" in client.get("/api/view").json["unusable"]
    assert set(files(state)) <= names and (state / "people.db").read_bytes() == people
