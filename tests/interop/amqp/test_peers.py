"""What all four libraries do, through their peers."""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from served import Broker, until

HERE = Path(__file__).parent
BUILT = Path(os.environ["PEERS"])
MESSAGES = json.loads((HERE.parent / "cross" / "messages.json").read_bytes())
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{BUILT}/classes:{BUILT}/lib/*", "QpidPeer"]
PEERS = {
    "qpid-jms": JAVA,
    "proton": [sys.executable, "proton_peer.py"],
    "rhea": ["node", "rhea-peer.js"],
    "go-amqp": [str(BUILT / "go-amqp")],
}
SMF = "js"
SCENARIOS = "temporary durable shared selector browse drain relay transaction client-id reconnect oauth"
# The headers that AMQP has no field for, and those that JMS hides or chooses.
NOT_IN_AMQP = {"senderId", "sequenceNumber", "classOfService", "elidingEligible", "userData", "dmqEligible"}
NOT_READ_BY_JMS = {"httpContentType", "httpContentEncoding"}
NOT_SET_BY_JMS = NOT_READ_BY_JMS | {"messageId", "senderTimestamp", "expiration"}

Received = Callable[[str], dict[str, dict[str, Any]]]


def run(client: str, command: str, broker: Broker, *arguments: object, password: str = "pw", status: int = 0) -> str:
    program = ["node", "../js/peer.js"] if client == SMF else PEERS[client]
    words = [*program, command, broker.urls["smf" if client == SMF else "amqp"], *map(str, arguments)]
    environment = os.environ | {"USERNAME": "app", "PASSWORD": password}
    done = subprocess.run(words, cwd=HERE, env=environment, stdout=subprocess.PIPE, timeout=60, check=False)
    assert done.returncode == status, done.stdout
    return done.stdout.decode()


def each_peer(*features: str) -> Any:
    marked = [pytest.param(client, marks=pytest.mark.feature(*features, client=client)) for client in PEERS]
    return pytest.mark.parametrize("client", marked)


@pytest.fixture(scope="module")
def received_by(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Received]:
    """Has everyone send, then gives a function from a client to its messages by topic."""
    clients = [*PEERS, SMF]
    with Broker(tmp_path_factory.mktemp("exchange")) as broker:
        for client in clients:
            broker.queue(client, "cross/>")
        for client in clients:
            run(client, "send", broker)

        @functools.cache
        def receive(client: str) -> dict[str, dict[str, Any]]:
            # Between AMQP clients an address keeps its prefix.
            lines = run(client, "receive", broker, client, 3 * len(clients)).replace("topic://", "").splitlines()
            broker.holds(client, len(lines) if client == SMF else 0)  # That peer acknowledges nothing.
            return {message["topic"]: message for message in map(json.loads, lines)}

        yield receive


def pairs() -> Iterator[Any]:
    for client in PEERS:
        yield pytest.param(client, SMF, marks=pytest.mark.feature("amqp-to-smf", client=client))
        yield pytest.param(SMF, client, marks=pytest.mark.feature("amqp-from-smf", client=client))
        for sender in PEERS:
            yield pytest.param(sender, client, marks=pytest.mark.feature("amqp-to-amqp", client=client))


@pytest.mark.parametrize(("sender", "receiver"), list(pairs()))
def test_the_bodies_and_headers_arrive(received_by: Received, sender: str, receiver: str) -> None:
    beyond = NOT_IN_AMQP | (NOT_SET_BY_JMS if sender == "qpid-jms" else set())
    beyond |= NOT_READ_BY_JMS if receiver == "qpid-jms" else set()
    headers = {key: value for key, value in MESSAGES["headers"].items() if key not in beyond}
    for kind, body in MESSAGES["bodies"].items():
        message = received_by(receiver)[f"cross/{sender}/{kind}"]
        assert {key: message.get(key) for key in [*headers, kind]} == headers | {kind: body}


@each_peer("amqp-outcomes")
def test_each_outcome_has_its_effect(broker: Broker, client: str) -> None:
    broker.queue("#DEAD_MSG_QUEUE")
    broker.queue("work")
    broker.request("POST", "/sim/v1/publish", {"queue": "work", "payload": "m", "mode": "persistent"})
    assert run(client, "settle", broker, "work").split() == ["0", "0", "1"]
    broker.holds("#DEAD_MSG_QUEUE", 1)


@each_peer("amqp-large", "amqp-login")
def test_a_password_lets_in_a_large_message(broker: Broker, client: str) -> None:
    broker.patch("", authenticationBasicType="internal")
    broker.user("app", password="pw")
    broker.queue("large")
    assert run(client, "echo", broker, "large", 5_000_000) == "5000000\n"
    run(client, "echo", broker, "large", 1, password="wrong", status=1)
    until(lambda: "401 Unauthorized" in broker.output(), broker.output)


@each_peer("amqp-refusal")
def test_a_message_for_an_absent_queue_is_rejected(broker: Broker, client: str) -> None:
    error = run(client, "echo", broker, "absent", 1, status=1)
    assert "amqp:not-allowed" in error
    assert "SMF AD ack response error" in error


@pytest.fixture(scope="module")
def passed_in_jms(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    with Broker(tmp_path_factory.mktemp("jms"), "--oauth") as broker:
        for name in ("browse", "drain", "relay", "reconnect"):
            broker.queue(name)
        passed = run("qpid-jms", "scenarios", broker, broker.urls["semp"]).split()
        assert [fault["fired"] for fault in broker.request("GET", "/sim/v1/faults")["faults"]] == [1, 1]
        assert broker.monitor("/topicEndpoints")["data"] == []
        return passed


@pytest.mark.parametrize(
    "scenario",
    [pytest.param(name, marks=pytest.mark.feature(f"amqp-{name}", client="qpid-jms")) for name in SCENARIOS.split()],
)
def test_jms(passed_in_jms: list[str], scenario: str) -> None:
    assert scenario in passed_in_jms
