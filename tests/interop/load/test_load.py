"""The same storm as in load.test.js, for the library that wraps the C one."""

import contextlib
import os
import random
import threading

import pytest
from client import RECONNECTING, Client, text, transport
from served import until
from solace.messaging.config.solace_properties import transport_layer_security_properties as security
from solace.messaging.errors.pubsubplus_client_error import IllegalStateError, PubSubPlusClientError

MESSAGES = int(os.environ["SMFSIM_LOAD_MESSAGES"])
CUTS = int(os.environ["SMFSIM_LOAD_CUTS"])
WINDOW = 200
PATIENT = RECONNECTING | {transport.RECONNECTION_ATTEMPTS: 1000}
# The key of its URL, and its compression level.
TRANSPORTS = {
    "TCP": ("smf", 0),
    "TLS with compression": ("smfs", 1),
    "TLS": ("smfs", 0),
    "compression": ("smfc", 1),
    "WebSocket": ("ws", 0),
    "WebSocket with TLS": ("wss", 0),
}
WANTED = list(TRANSPORTS)[: None if os.environ.get("SMFSIM_LOAD_TRANSPORTS") == "all" else 2]


def publish_all(publisher, topic):
    for number in range(MESSAGES + WINDOW):
        if number < MESSAGES:
            publisher.send(topic, str(number))
        if number >= WINDOW:
            publisher.receipt()


@pytest.mark.feature("-", client="python")
@pytest.mark.serve("--tls")
@pytest.mark.parametrize("way", WANTED)
def test_no_acknowledged_message_is_lost_through_disconnects_and_restarts(broker, way):
    key, level = TRANSPORTS[way]
    trusted = os.path.dirname(broker.ready["caFile"])
    properties = PATIENT | {transport.COMPRESSION_LEVEL: level, security.TRUST_STORE_PATH: trusted}
    chance = random.Random(1)
    topic = broker.queue("q")
    stretch = MESSAGES // (CUTS + 1)
    cut_at = [cut * stretch + 1 + chance.randrange(stretch) for cut in range(CUTS)]
    received, unflagged, repeats = set(), [], 0
    with (
        Client(broker.urls[key], "publisher", properties=properties) as publisher,
        Client(broker.urls[key], "consumer", properties=properties) as consumer,
    ):
        flow = consumer.bind("q")
        stored = threading.Event()
        threading.Thread(target=lambda: (publish_all(publisher, topic), stored.set()), daemon=True).start()

        def take(message, acknowledges=True):
            nonlocal repeats
            if (body := text(message)) in received:
                repeats += 1
                if not message.is_redelivered():
                    unflagged.append(body)
            received.add(body)
            with contextlib.suppress(PubSubPlusClientError, IllegalStateError):  # While it reconnects.
                flow.acknowledge([message] if acknowledges else [])

        def is_drained():
            while message := flow.api.receive_message(10):
                take(message)
            return stored.is_set() and broker.depth("q") == 0

        while len(received) < MESSAGES:
            take(flow.take(1)[0])
            if cut_at and len(received) >= cut_at[0]:
                cut_at.pop(0)
                action = ("restart", "disconnect", "reset", "abandon")[len(cut_at) % 4]
                if action == "abandon":  # A library that reconnects hides repeats. A new flow shows them.
                    take(flow.take(1)[0], acknowledges=False)
                    flow.close()
                    flow = consumer.bind("q")
                    continue
                aim = {} if action == "restart" else {"client": chance.choice(["publisher", "consumer"])}
                broker.request("POST", "/sim/v1/faults", {"on": "now", "do": action, **aim})
        until(is_drained, lambda: f"{broker.depth('q')} are left")
    assert unflagged == []
    assert repeats > 0
    print(f"python, {way}: {len(received)} received, through {CUTS} cuts, with {repeats} repeats")
