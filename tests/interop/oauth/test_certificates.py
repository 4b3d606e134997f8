import hashlib
import ssl
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from peers import Paho
from served import Broker, until

SUBJECT = "/OU=sales/OU=north/UID=u1/UID=u2/CN=first/CN=last"
NAMES = "subjectAltName=DNS:till.localhost,IP:127.0.0.1,otherName:msUPN;UTF8:till@localhost"
pytestmark = pytest.mark.serve("--tls")

LogIn = Callable[[], str | None]


@pytest.fixture
def log_in(broker: Broker) -> LogIn:
    """Gives a function that returns the username that the certificate comes to, or None if it is refused."""
    folder = broker.folder
    subprocess.run([Path(__file__).parents[1] / "make-certificates", folder], check=True, capture_output=True)
    request = ["openssl", "req", "-x509", "-key", "till.key", "-out", "till.pem", "-CA", "ca.pem", "-CAkey", "ca.key"]
    request += ["-set_serial", "4660", "-days", "2"]
    subprocess.run([*request, "-subj", SUBJECT, "-addext", NAMES], cwd=folder, check=True, capture_output=True)
    authority = {"certAuthorityName": "ca", "certContent": (folder / "ca.pem").read_text()}
    broker.request("POST", "/SEMP/v2/config/clientCertAuthorities", authority)
    broker.patch("", authenticationClientCertEnabled=True)

    def username() -> str | None:
        files = broker.ready["caFile"], folder / "till.pem", folder / "till.key"
        with Paho(broker.urls["mqtts"], "app", prepare=lambda api: api.tls_set(*files)) as app:
            clients = broker.monitor("/clients?where=clientName==*mqtt*")["data"]
            return clients[0]["originalClientUsername"] if app.code == 0 else None

    return username


def test_each_source_gives_the_username(broker: Broker, log_in: LogIn) -> None:
    thumbprint = hashlib.sha1(ssl.PEM_cert_to_DER_cert((broker.folder / "till.pem").read_text())).hexdigest()
    sources = {"common-name": "first", "common-name-last": "last", "uid": "u1", "uid-last": "u2"}
    sources |= {"subject-alternate-name-msupn": "till@localhost", "certificate-thumbprint": thumbprint}
    for source, username in sources.items():
        broker.patch("", authenticationClientCertUsernameSource=source)
        assert log_in() == username


def test_some_rule_must_hold_in_all_its_parts(broker: Broker, log_in: LogIn) -> None:
    rule = "/certMatchingRules/r"
    broker.user("first")
    broker.patch("", authenticationClientCertCertificateMatchingRulesEnabled=True)
    broker.create("/certMatchingRules", ruleName="r")
    assert log_in() is None
    broker.patch(rule, enabled=True)
    holding = {"org-unit": "sal*", "org-unit-last": "north", "issuer": "CN=Test CA", "subject": "CN=last,*,OU=sales"}
    for source, expression in (holding | {"serial-number": "1234", "ip-address": "127.0.0.*"}).items():
        broker.create(f"{rule}/conditions", source=source, expression=expression)
    assert log_in() == "first"

    broker.create(f"{rule}/conditions", source="dns-name", attribute="host")
    assert log_in() is None
    broker.create("/clientUsernames/first/attributes", attributeName="host", attributeValue="till.localhost")
    assert log_in() == "first"

    broker.create(f"{rule}/attributeFilters", filterName="f", attributeName="kind", attributeValue="till")
    assert log_in() is None
    broker.create("/clientUsernames/first/attributes", attributeName="kind", attributeValue="till")
    assert log_in() == "first"
    until(lambda: "no enabled certificate matching rule holds for 'first'" in broker.output(), broker.output)
