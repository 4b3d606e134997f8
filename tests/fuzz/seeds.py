"""Writes a fuzz target's first inputs, from the project's own cases: seeds.py TARGET FOLDER"""

import gzip
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"


def read_case(name: str) -> Any:
    return json.loads((CASES / name).read_bytes())


def joined(*pieces: str | bytes) -> bytes:
    return b"\n--\n".join(piece.encode() if isinstance(piece, str) else piece for piece in pieces)


def request(line: str, body: object = "", headers: Iterable[str] = ()) -> str:
    return "\n".join([line, *headers, "", body if isinstance(body, str) else json.dumps(body)])


def client_frames() -> dict[str, bytes]:
    frames = read_case("smf-frames.json")["frames"]
    return {each["name"]: bytes.fromhex(each["hex"]) for each in frames if each["direction"] == "client_to_broker"}


def xa_frames(*kinds: int) -> list[bytes]:
    def frame(kind: int) -> bytes:
        fields = "01" if kind == 0 else "00 00000001" + "00000000" * (kind == 7) + "00000007 0101 aabb"
        message = bytes([kind]) + bytes.fromhex(fields + ("00" * 12 + "0001 00000001 0001" + f"{1:016}") * (kind == 8))
        field = bytes([0x2B, len(message) + 2]) + message
        return b"A" + bytes.fromhex("03090001 0000000c 00000000 030e") + (len(field) + 6).to_bytes(4, "big") + field

    return [frame(kind) for kind in kinds]


def smf() -> Iterator[bytes]:
    frames = client_frames()

    def say(verb: bytes, names: str) -> list[bytes]:
        return [verb + frames[name] for name in names.split()]

    opening = say(b"A", "c_login_request c_open_flow_request c_provision_queue c_bind_request")
    other = say(b"B", "js_login_request js_subscribe js_bind_request")
    for frame in frames.values():
        yield joined(*opening, *other, b"A" + frame, "t")
        yield joined(opening[0], b"a" + frame[:9], b"a" + frame[9:])
    yield joined(opening[0], *(b"A" + frame for name, frame in frames.items() if name.startswith("c_txn")))
    for breaking in "trx":
        yield joined(*opening, *xa_frames(0, 7), *say(b"A", "c_persistent_to_queue"), *xa_frames(8, 9), breaking)
    yield joined(*opening, *xa_frames(0, 7, 8, 9, 13, 10, 11, 12, 4))
    for breaking in "xrk":
        after = say(b"A", "c_login_request c_open_flow_resume c_rebind_after_reconnect c_client_ack")
        yield joined(*opening, *say(b"A", "c_persistent_to_queue c_settle_failed"), breaking, *after)


def mqtt() -> Iterator[bytes]:
    def text(value: bytes) -> bytes:
        return len(value).to_bytes(2, "big") + value

    for version in (4, 5):

        def block(digits: str = "", version: int = version) -> bytes:
            return bytes([len(digits) // 2]) + bytes.fromhex(digits) if version == 5 else b""

        for clean in (0, 2):
            head = b"\x10" + text(b"MQTT") + bytes([version, 0xEC + clean, 0, 10]) + block("110000004021000222000a")
            tail = block("1800000005") + text(b"a/will") + text(b"gone") + text(b"default") + text(b"pw")
            first, second = b"A" + head + text(b"a") + tail, b"B" + head + text(b"b") + tail
            for qos, wanted in enumerate((b"a/#", b"$share/g/a/+", b"+/b")):
                subscribe = b"B\x82\0\1" + block("0b07") + text(wanted) + bytes([qos])
                properties = block("0101020000000a03000174080001720900016323000126" + "00016b000176")
                publish = b"A" + bytes([0x31 + 2 * qos]) + text(b"a/b") + b"\0\7" * (qos > 0) + properties + b"m"
                answers = [b"A\x62\0\7", b"B\x40\0\1", b"B\x50\0\1", b"B\x70\0\1", b"B\xc0"]
                leave = [b"B\xa2\0\2" + block() + text(wanted), b"A\xe0"]
                yield joined(first, second, subscribe, publish, *answers, *leave, "t")
                yield joined(first, second, publish, subscribe, "y", publish, "r", second, "k", b"b\xc0\0")


def amqp() -> Iterator[bytes]:
    null, yes, no = b"\x40", b"\x41", b"\x42"

    def sized(code: int, body: bytes) -> bytes:
        return bytes([code, len(body)]) + body

    def text(value: str, code: int = 0xA1) -> bytes:
        return sized(code, value.encode())

    def number(value: int) -> bytes:
        return bytes([0x52, value])

    def compound(*items: bytes, code: int = 0xC0) -> bytes:
        return sized(code, bytes([len(items)]) + b"".join(items))

    def described(code: int, *fields: bytes) -> bytes:
        return bytes([0, 0x53, code]) + compound(*fields)

    def frame(code: int, *fields: bytes) -> bytes:
        return bytes([2, code >= 0x40, 0, 0]) + described(code, *fields)

    def opening(who: bytes) -> list[bytes]:
        sasl = [who.lower() + b"AMQP\3\1\0\0", who + frame(0x41, text("PLAIN", 0xA3), text("\0default\0pw", 0xA0))]
        begin = frame(0x11, null, number(0), number(3), number(9))
        start = [frame(0x10, text(who.decode()), null, b"\x70\0\0\2\0", null, number(9)), begin]
        return [*sasl, who.lower() + b"AMQP\0\1\0\0", *(who + each for each in start)]

    selector = compound(text("s", 0xA3), b"\0\x80\0\0\x46\x8c\0\0\0\4" + text("a = 1"), code=0xC1)
    values = compound(text("a"), b"\x54\1", text("b"), sized(0xE0, b"\2\x51\1\2"), code=0xC1)
    headers = described(0x70, yes, b"\x50\7", number(99)) + described(0x73, text("1"), null, text("topic://a/b"))
    bodies = [b"\0\x53\x75" + text("m", 0xA0), b"\0\x53\x77" + values, described(0x76, yes, compound(no))]
    sources = [
        described(0x28, text("q")),
        described(0x28, text("q"), null, null, null, no, null, text("copy", 0xA3), selector),
        described(0x28, text("dsub://a/>"), *[null] * 9, text("shared", 0xA3)),
        described(0x28, text("topic://a/*")),
        described(0x28, *[null] * 4, yes),
        null,
    ]
    targets = [described(0x29, text("q")), described(0x29), described(0x29, *[null] * 4, yes), described(0x30)]
    for index, source in enumerate(sources * 2):
        consume = [
            b"B" + frame(0x12, text("in"), number(0), yes, bytes([0x50, index % 3]), null, source),
            b"B" + frame(0x13, null, number(9), number(0), number(9), number(0), null, number(5), null, yes),
        ]
        message = headers + b"\0\x53\x74" + values + bodies[index % 3]
        publish = [
            b"A" + frame(0x12, text("out"), number(0), no, null, null, null, targets[index % 4]),
            b"A" + frame(0x14, number(0), number(0), text("t", 0xA0), number(0), no, yes) + message[:9],
            b"A" + frame(0x14, number(0)) + message[9:],
        ]
        settle = b"B" + frame(0x15, yes, number(0), number(1), yes, described(0x24 + index % 4))
        leave = [b"B" + frame(0x16, number(0), yes), b"B" + frame(0x17), b"A" + frame(0x18)]
        yield joined(*opening(b"A"), *opening(b"B"), *publish, *consume, settle, *leave, "t")
        yield joined(*opening(b"A"), *opening(b"B"), *consume, *publish, "k", "xyr"[index % 3], settle)


def rest() -> Iterator[bytes]:
    headers = [
        "Authorization: Basic ZGVmYXVsdDpwdw==",
        "Content-Type: text/plain; charset=utf-8",
        "Content-Encoding: gzip",
        "Solace-Client-Name: till",
        "Solace-Correlation-ID: a%20b",
        "Solace-DMQ-Eligible: true",
        "Solace-Delivery-Mode: persistent",
        "Solace-Message-ID: 7",
        "Solace-Reply-To-Destination: /QUEUE/q",
        "Solace-Reply-Wait-Time-In-ms: 100",
        "Solace-Time-To-Live-In-ms: 1000",
        "Solace-Timestamp: 5",
        "Solace-User-Property-a: 7; type=int32",
        "Solace-User-Property-b: 1.5; type=double",
    ]
    body = '/${topic(2)}/${correlationId()}/${userPropertyAsString("a")}'
    for line in ("POST /TOPIC/a/b", "POST /QUEUE/q", "POST /a%2Fb?x=1", "GET /"):
        yield joined(request(line, body, headers[:-5] + headers[-4:]), request(line, "400, 410-415"))
        yield from (request(line, body, [header]).encode() for header in headers)


def semp() -> Iterator[bytes]:
    def piece(step: dict[str, Any]) -> str:
        target = step.get("path", "/") + ("?" + step["query"] if "query" in step else "")
        return request(f"{step['method']} {target}", step.get("body", step.get("rawBody", "")))

    for case in read_case("semp.json")["cases"]:
        steps = [*case.get("setup", []), case["request"], *(each["request"] for each in case.get("then", []))]
        yield joined(*(piece(step) for step in steps if "method" in step))
    queues = "GET /SEMP/v2/monitor/msgVpns/default/queues"
    for path, show in (
        ("", "<queues><following/><index-param>default,q</index-param></queues>"),
        ("/q/msgs", "<queue><messages/><newest/><msg-id>2</msg-id><num-elements>1</num-elements></queue>"),
    ):
        yield request(f"{queues}{path}?cursor={quote(f'<rpc><show>{show}</show></rpc>')}").encode()
    for show in (
        "<queue><name>*</name><vpn-name>d*</vpn-name><detail/><count/><num-elements>1</num-elements></queue>",
        "<message-spool><vpn-name>*</vpn-name><index-param>a</index-param></message-spool>",
        "<jndi><object><name>/jms/cf/default</name></object></jndi>",
    ):
        yield request("POST /SEMP", f"<rpc><show>{show}</show></rpc>").encode()
    for action, body in (
        ("deleteMsgs", {}),
        ("msgs/2/delete", {}),
        ("startReplay", {"fromTime": 1}),
        ("copyMsgFromQueue", {"sourceQueueName": "q", "replicationGroupMsgId": "rmid1:0-0-0-1"}),
    ):
        yield request(f"PUT /SEMP/v2/action/msgVpns/default/queues/q/{action}", body).encode()


def recordings() -> list[bytes]:
    return [path.read_bytes() for path in sorted((ROOT / "fixtures" / "recordings").iterdir())]


def control() -> Iterator[bytes]:
    def call(method: str, path: str, body: object = "") -> str:
        return request(f"{method} /sim/v1/{path}", body)

    message = {"queue": "q", "payload": "m", "mode": "persistent", "ttlMs": 5, "properties": {"a": 1, "b": [1.5]}}
    publish = call("POST", "publish", message)
    asking = call("POST", "publish", {"topic": "a/b", "replyTo": "r", "correlationId": "c"})
    advance = call("POST", "clock/advance", {"ms": 60000})
    for path in ("messages?match=%3E&min=9&waitMs=4", "messages/4", "events?vpn=default", "explanation", "conduct"):
        yield joined(publish, advance, call("GET", path))
    for rule in ({"on": "publish", "do": "delay", "ms": 5, "skip": 0, "times": 1}, {"on": "spool", "do": "fill"}):
        yield joined(call("POST", "faults", {"faults": [rule]}), publish, advance, call("DELETE", "faults"))
    yield joined(call("POST", "chaos", {"seed": 1}), publish, call("GET", "chaos"), call("POST", "reset"))
    yield joined(call("POST", "responders", {"match": "a/>", "reply": {"payload": "r"}}), asking)
    yield joined(asking, call("POST", "messages/4/reply", {"payload": "r"}), call("GET", "recording"))
    yield joined(call("POST", "await", {"for": "depth", "queue": "q", "count": 2, "waitMs": 2}))
    yield joined(call("POST", "restart", {"downtimeMs": 5}), call("GET", "match?subscription=a/*&topic=a/b&mqtt=true"))
    event = {"event": "CLIENT_CLIENT_CONNECT", "vpn": "default", "client": "c", "fields": {"clientId": 1}}
    yield joined(call("PUT", "management-vpn", {"vpn": "default"}), call("POST", "events", event))
    for recording in recordings():
        start = b"\n".join(recording.splitlines()[:3]).decode()
        for speed in ("max", "step", "2.5&maxGapMs=9&from=2020-01-01T00:00:00Z&match=%23LOG/%3E&mapRouter=a=b"):
            replay = call("POST", f"replay?mapVpn=default&speed={speed}", start)
            yield joined(replay, call("POST", "replay/1/step", {"count": 1}), advance, call("DELETE", "replay/1"))


def config() -> Iterator[bytes]:
    shop = (ROOT / "fixtures" / "scenarios" / "shop.json").read_text()
    yield from (shop.encode(), shop.encode("utf-16"))
    yield b'{"simulator": {"systemEventTag": "t"}, /* c */ "system": {"managementMsgVpn": "default"},}'
    for case in read_case("semp.json")["cases"]:
        step = case["request"]
        levels = step.get("path", "").split("/")[4:]
        if step["method"] == "POST" and "body" in step and len(levels) == 3:
            yield json.dumps({"msgVpns": [{"msgVpnName": levels[1], levels[2]: [step["body"]]}]}).encode()


def script() -> Iterator[bytes]:
    start = "enable\nconfigure\n"
    for block in (CASES / "current-config.cli").read_text().split("\n\n"):
        yield (start + 'create message-vpn "shop"\nexit\n' + block[:600]).encode()
    spool = start + "message-spool message-vpn default\n"
    yield (spool + 'create queue "a b"\nper all consume\nsubscription topic a/>\nno shut full\nend').encode()
    yield (spool + "queue q\nevent spool-usage thresholds set-value 5 clear-value 1\nexit\nno queue q1").encode()
    yield b"show queue * message-vpn default detail\nshow queue q subscriptions"
    yield joined("source script more.cli\n" + start + "ssl server-certificate a.pem", start + "create username u")


def token() -> Iterator[bytes]:
    yield from (b"OAUTH~p~a.b.c", b"OPENID~p~a.b.c~d", b"Bearer ~eA==~a.b.c/d", b"e30.e30.")
    claims = json.dumps({"iss": "x", "sub": "u", "aud": ["x"], "scope": "x y", "exp": 4e9, "nbf": 1, "x": [1]})
    urls = dict.fromkeys(("jwks_uri", "userinfo_endpoint", "introspection_endpoint"), "http://localhost/k")
    point = {"x": "axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY", "y": "T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"}
    keys = {"keys": [{"kty": "RSA", "kid": "k", "n": "x" * 171, "e": "AQAB"}, {"kty": "EC", "crv": "P-256", **point}]}
    answer = json.dumps({"active": True, "sub": "u", "iss": "x", "x": "a b"})
    for letters in ("D", "DtascgG", "rIi", "roiD", "ug"):
        yield joined(letters, '{"alg": "none", "typ": "application/x"}', claims, "", answer)
    for algorithm, size in (("RS256", 128), ("ES256", 64)):
        signed = json.dumps({"alg": algorithm, "kid": "k"}), claims, "s" * size
        yield joined("k", *signed, json.dumps(keys))
        yield joined("d", *signed, json.dumps({"issuer": "x", **urls}), json.dumps(keys))


def logs() -> Iterator[bytes]:
    for whole in [*(path.read_bytes() for path in sorted((CASES / "event-logs").glob("[0-9]*"))), *recordings()]:
        lines = whole.splitlines(keepends=True)
        yield from (whole[:4000], gzip.compress(whole[:600], mtime=0), whole[:600].decode("latin-1").encode("utf-16"))
        yield from (lines[0] + line for line in lines[1:12])


def sdt() -> Iterator[bytes]:
    for name, frame in client_frames().items():
        if "direct" in name or "re" in name:
            yield from (frame, frame[int.from_bytes(frame[4:8], "big") :])


def selector() -> Iterator[bytes]:
    return (joined(case["selector"], "a_b%c") for case in read_case("selectors.json"))


def topic() -> Iterator[bytes]:
    for case in read_case("topics.json"):
        yield joined(case["subscription"], case["topic"], case["topic"])


TARGETS: dict[str, Callable[[], Iterator[bytes]]] = {
    each.__name__: each
    for each in (smf, mqtt, amqp, rest, semp, control, config, script, token, logs, sdt, selector, topic)
}

if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
