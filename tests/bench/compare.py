"""Measures smfsim and its peers in turn, on loopback, and prints a table of medians. Run it through scripts/bench."""

import http.client
import json
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from figures import HEADING, row, update_manual

BUILD, PEERS, PROGRAM, RELEASED = map(Path, sys.argv[1:5])
LOAD = BUILD / "bench_load"
RUNS = 5


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, is_ready):
    """Yields the process, and the seconds it took to be ready."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=quiet) as process:
        try:
            while not is_ready(process):
                if process.poll() is not None or time.perf_counter() - start > 60:
                    sys.exit(f"{command[0]} did not start")
            yield process, time.perf_counter() - start
        finally:
            process.kill()


def says_ready(process):
    return process.stdout.readline() == b"ready\n"


def smfsim(folder, *options, program=PROGRAM):
    ready = folder / "ready.json"
    ready.unlink(missing_ok=True)
    command = [program, "serve", "--ephemeral", "--ready-file", ready, *options]
    return running(command, lambda _: ready.exists())


def smfsim_port(folder, name):
    return int(json.loads((folder / "ready.json").read_text())["urls"][name].rpartition(":")[2])


def mosquitto(folder, port):
    config = folder / "mosquitto.conf"
    lines = [f"listener {port} 127.0.0.1", "allow_anonymous true", "max_queued_messages 0", "max_inflight_messages 255"]
    config.write_text("\n".join([*lines, "set_tcp_nodelay true", ""]))
    return running([PEERS / "usr/sbin/mosquitto", "-c", config], lambda _: answers(port))


def resident_kib(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmRSS:")[2].split()[0])


def in_turn(*measures, runs=RUNS):
    samples = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def start_up(folder):
    def sample(server, figure):
        with server as (process, seconds):
            return seconds * 1000 if figure == "time" else resident_kib(process) / 1024

    def both(figure):
        servers = (lambda: smfsim(folder)), (lambda: mosquitto(folder, free_port()))
        return in_turn(*(lambda server=server: sample(server(), figure) for server in servers), runs=31)

    times = both("time")
    row("Process start to ready", *times, "ms", "≤ 0.7", "mosquitto")
    row("Idle memory", *both("memory"), "MiB", "≤ 0.8", "mosquitto")
    return times[1]


def traffic(folder):
    def load(dialect, port, count=1, kind="rate", scale=1e-3):
        return lambda: float(subprocess.check_output([LOAD, kind, dialect, str(port), str(count)])) * scale

    nats, mqtt, relay = free_port(), free_port(), free_port()
    with ExitStack() as stack:
        nats_command = [PEERS / "usr/sbin/nats-server", "-a", "127.0.0.1", "-p", str(nats)]
        stack.enter_context(running(nats_command, lambda _: answers(nats)))
        stack.enter_context(running([LOAD, "relay", str(relay)], says_ready))
        stack.enter_context(mosquitto(folder, mqtt))
        stack.enter_context(smfsim(folder, "--queue", "bench"))
        smf, our_mqtt = smfsim_port(folder, "smf"), smfsim_port(folder, "mqtt")
        for count, target in ((1, "≥ 2"), (10, "≥ 2.5")):
            rates = in_turn(load("smf", smf, count), load("nats", nats, count))
            row(f"Direct SMF, 1 to {count}", *rates, "k/s", target, "nats-server")
        rates = in_turn(load("smf-guaranteed", smf), load("mqtt1", mqtt))
        row("Guaranteed SMF, both acks", *rates, "k/s", "≥ 10", "mosquitto QoS 1")
        for qos in (0, 1):
            rates = in_turn(load(f"mqtt{qos}", our_mqtt), load(f"mqtt{qos}", mqtt))
            row(f"MQTT QoS {qos}", *rates, "k/s", "≥ 3", "mosquitto")
        rates = in_turn(load("amqp", smfsim_port(folder, "amqp")), load("mqtt1", our_mqtt))
        row("AMQP, unsettled", *rates, "k/s", "≥ 1", "its own MQTT QoS 1")
        times = in_turn(load("smf", smf, 1, "latency", 1), load("raw", relay, 1, "latency", 1))
        row("Median latency", *times, "µs", "≤ 1.5", "bare relay")


def idle_connections(folder):
    count = 10_000
    with smfsim(folder, "--scale", str(count)) as (broker, _):
        before = resident_kib(broker)
        with running([LOAD, "idle", "smf", str(smfsim_port(folder, "smf")), str(count)], says_ready):
            row("Each of 10,000 idle connections", (resident_kib(broker) - before) / count, None, "KiB", "≤ 16")


def many_queues(folder):
    count = 10_000
    switches = {"permission": "consume", "ingressEnabled": True, "egressEnabled": True}
    queues = [
        {"queueName": f"queue-{n}", **switches, "subscriptions": [{"subscriptionTopic": f"orders/{n}/>"}]}
        for n in range(count)
    ]
    config = folder / "queues.json"
    config.write_text(json.dumps({"msgVpns": [{"msgVpnName": "default", "maxEndpointCount": count, "queues": queues}]}))
    resets = {PROGRAM: [], RELEASED: []}

    def load_and_reset(program):
        with smfsim(folder, "--scale", str(count), "--config", config, program=program) as (_, seconds):
            control = http.client.HTTPConnection("127.0.0.1", smfsim_port(folder, "semp"))
            start = time.perf_counter()
            control.request("POST", "/sim/v1/reset", headers={"Authorization": "Basic YWRtaW46YWRtaW4="})
            if control.getresponse().status != 200:
                sys.exit(f"{program} did not reset")
            resets[program].append((time.perf_counter() - start) * 1000)
            return seconds * 1000

    loads = in_turn(lambda: load_and_reset(PROGRAM), lambda: load_and_reset(RELEASED))
    row("Loading 10,000 queues", *loads, "ms", "≤ 0.2", "the last release")
    row("Resetting to them", *map(statistics.median, resets.values()), "ms", "≤ 0.2", "the last release")


def benchmark_results():
    report = json.loads(subprocess.check_output([BUILD / "bench", "--benchmark_format=json"]))
    results = {each["name"].partition("/iterations")[0]: each for each in report["benchmarks"]}
    if failed := [each["error_message"] for each in results.values() if each.get("error_occurred")]:
        sys.exit(f"a benchmark failed: {failed}")
    return results


def inner_loops(mosquitto_start_ms):
    runs = [benchmark_results() for _ in range(RUNS)]

    def median(name, figure):
        return statistics.median(results[name][figure] for results in runs)

    times = {name: median(name, "cpu_time") for name in runs[0]}
    life_us = times["broker_life"] / 1000
    row(
        "In-process broker, queue and message",
        life_us,
        mosquitto_start_ms * 1000,
        "µs",
        "≤ 0.0025",
        "mosquitto's start",
    )
    for what, name, bound in [
        ("Routing a recent topic among 1,000,000 subscriptions", "routing/known", "≤ 2"),
        ("Routing a new topic among 1,000,000 subscriptions", "routing/new", "≤ 2"),
        ("Store, deliver and ack with 1,000,000 spooled", "deliver_and_ack", "≤ 2"),
        ("Store and expire with 1,000,000 spooled", "expiry", "≤ 2"),
    ]:
        row(what, times[f"{name}/1000000"], times[f"{name}/1000"], "ns", bound, "with 1,000:")
    pages = times["semp_page/monitor/100000"], times["semp_page/monitor/1000"]
    row("A SEMP page of 100 among 100,000 queues", *pages, "ms", "≤ 1.5", "with 1,000:")
    row("A spooled message, beyond its topic and payload", median("spool_memory", "overhead_bytes"), None, "B", "≤ 200")
    for size in (5, 50):
        speed = median(f"reading_a_log/{size}000000", "bytes_per_second") / 1e6
        row(f"Reading a {size} MB event log", speed, None, "MB/s", "≥ 100")


most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
print(HEADING)
with tempfile.TemporaryDirectory() as scratch:
    mosquitto_start = start_up(Path(scratch))
    traffic(Path(scratch))
    idle_connections(Path(scratch))
    many_queues(Path(scratch))
    inner_loops(mosquitto_start)
if "--update" in sys.argv:
    update_manual()
