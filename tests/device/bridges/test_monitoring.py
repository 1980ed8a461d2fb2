import json
import socket

import pytest

from palmgate_device.door.view import Part
from palmgate_device.records.vocabulary import Event, Reason
from support.bridging import bridged, entry, fetch, metrics
from support.ports import free_ports
from support.waiting import eventually

pytestmark = pytest.mark.bridge


@pytest.fixture
def port():
    (number,) = free_ports(1)
    with bridged("monitoring", {"port": number}) as port:
        port.number = number
        yield port


def test_health_fails_with_a_fault_or_a_stuck_loop(port):
    assert fetch(port.number, "/health")[0] == 200
    port.change(faults={Part.CAMERA: "/home/ada: hangs"})
    code, body = fetch(port.number, "/health")
    assert (code, json.loads(body)) == (
        503,
        {"healthy": False, "alive": True, "faults": ["camera"]},
    )
    port.change(faults={})
    port.alive = False
    assert fetch(port.number, "/health?from=probe")[0] == 503
    assert fetch(port.number, "/other")[0] == 404


def test_metrics_count_attempts_stages_and_restarts_and_name_nobody(port):
    for each in (entry(), entry(), entry(Event.REFUSED, reason=Reason.NO_MATCH)):
        port.bridge.on_event(each)
    port.bridge.on_event(entry(Event.EXIT_REQUESTED))
    port.bridge.on_timing({"find": 0.03, "extract": 0.004})
    port.change(camera_restarts=3, faults={Part.CAMERA: "hangs"})
    found = metrics(port.number)
    attempts = {key[1]: value for key, value in found.items() if "attempts_total" in key[0]}
    assert {key: value for key, value in attempts.items() if value} == {"granted": 2, "no_match": 1}
    assert attempts["not_live"] == 0
    assert found["palmgate_stage_seconds_sum", "find"] == 0.03
    assert found["palmgate_camera_restarts_total",] == 3
    assert (found["palmgate_fault", "camera"], found["palmgate_fault", "store"]) == (1, 0)
    assert "Ada" not in fetch(port.number, "/metrics")[1]


def test_a_client_that_says_nothing_does_not_end_the_service(port):
    fetch(port.number, "/health")
    with socket.create_connection(("127.0.0.1", port.number)):
        assert fetch(port.number, "/health")[0] == 200


def test_a_port_in_use_is_reported_and_taken_when_it_is_free():
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        number = squatter.getsockname()[1]
        with bridged("monitoring", {"port": number}) as port:
            eventually(lambda: "in use" in port.bridge.problem)
            squatter.close()
            assert fetch(number, "/health")[0] == 200
            assert port.bridge.problem == ""
