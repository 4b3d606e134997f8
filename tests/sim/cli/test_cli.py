"""Each subcommand of the program."""

import gzip
import json
import re
import signal
import socket
import ssl
import subprocess
import unittest

from shell import LOG, ROOT, SCENARIO, SMFSIM, Case


class Serve(Case):
    def test_either_signal_ends_it_cleanly(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.serve()
            self.assertEqual(self.ready["pid"], process.pid)
            services = {"smf", "smfc", "ws", "mqtt", "mqttws", "rest", "amqp", "semp", "health"}
            self.assertEqual(set(self.ready["urls"]), services)
            process.send_signal(number)
            self.finish(process)
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_port_in_use_is_one_line_that_names_it_and_the_way_out(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            (self.folder / "ports.json").write_text(json.dumps({"serviceSmfPlainTextListenPort": port}))
            self.fails("serve", "--config", "ports.json", cause=f"port {port}.*--ephemeral")

    def test_a_bad_option_names_its_cause(self):
        for option, value, cause in [
            ("--config", "absent.json", "absent.json"),
            ("--queue", "q=a//b", "a//b"),
            ("--bind", "nowhere", "not an IP address"),
            ("--broker-version", "ten", "ten"),
            ("--tls-cert", LOG, "no PEM certificate"),
            ("--management-vpn", "absent", "absent"),
            ("--ready-file", "absent/ready.json", "absent/ready.json"),
            ("--record", "absent/a.jsonl", "absent/a.jsonl"),
        ]:
            self.fails("serve", "--ephemeral", option, value, cause=cause, status=2 if option == "--queue" else 1)

    def test_tls_needs_its_authority(self):
        self.serve("--tls")
        url = self.ready["urls"]["smfs"]
        self.fails("pub", "--url", url, "a", cause="certificate verify failed")
        self.assertEqual(self.smfsim("pub", "--url", url, "--ca-file", self.ready["caFile"], "a")[0], "published 1\n")

    def test_the_log_folder_has_every_event_once_it_has_stopped(self):
        process = self.serve("--log-dir", "logs", "--log-max-size", "1KB")
        self.smfsim("pub", "--client-name", "till", "--count", 3, "a")
        process.terminate()
        self.finish(process)
        self.assertIn("topicMsgsReceived: 3", self.smfsim("events", "logs")[0])
        self.assertTrue((self.folder / "logs/event.log.1").exists())

    def doors_that_ask_for_a_certificate(self, **vpn):
        (self.folder / "vpn.json").write_text(json.dumps({"msgVpns": [{"msgVpnName": "default", **vpn}]}))
        self.serve("--tls", "--config", "vpn.json")
        return {door for door in ("smfs", "wss", "mqtts", "mqttwss", "rests", "amqps", "semps") if self.asks(door)}

    def ca_file(self):
        path = self.ready["caFile"]
        is_under_wine = not path.startswith("/")
        return subprocess.check_output(["winepath", "--unix", path], text=True).strip() if is_under_wine else path

    def asks(self, door):
        handshake = []
        context = ssl.create_default_context(cafile=self.ca_file())
        context._msg_callback = lambda _socket, _way, _version, _content, kind, _bytes: handshake.append(kind)
        address = "127.0.0.1", int(self.ready["urls"][door].rpartition(":")[2])
        with context.wrap_socket(socket.create_connection(address), server_hostname=address[0]):
            return ssl._TLSMessageType.CERTIFICATE_REQUEST in handshake

    def test_a_handshake_asks_for_a_certificate_as_the_vpn_says(self):
        asking = self.doors_that_ask_for_a_certificate
        self.assertEqual(asking(authenticationClientCertEnabled=False), {"smfs", "amqps"})
        self.assertEqual(
            asking(authenticationClientCertEnabled=False, serviceMqttAuthenticationClientCertRequest="always"),
            {"smfs", "amqps", "mqtts", "mqttwss"},
        )
        self.assertEqual(
            asking(authenticationClientCertEnabled=True, serviceRestIncomingAuthenticationClientCertRequest="never"),
            {"smfs", "amqps", "wss", "mqtts", "mqttwss"},
        )


class Run(Case):
    def test_the_command_reaches_the_broker_and_gives_its_status(self):
        script = '"$0" pub --mode persistent a/b hello && "$0" sub --queue q -n 1 && exit 7'
        self.assertIn("hello", self.smfsim("run", "--queue", "q=x,a/>", "--", "sh", "-c", script, SMFSIM, status=7)[0])
        self.fails("run", "--", "./absent", cause="absent", status=127)

    def test_a_signal_is_passed_on(self):
        process = self.start("run", "--", "sh", "-c", "echo started >&2; exec sleep 100", until="started")
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)

    def test_strict_names_a_setting_that_is_only_stored(self):
        self.smfsim("run", "--strict", "--config", SCENARIO, "--", "true")
        (self.folder / "ha.json").write_text('{"msgVpns": [{"msgVpnName": "default", "replicationEnabled": true}]}')
        self.fails("run", "--strict", "--config", "ha.json", "--", "true", cause="replicationEnabled")


class Messaging(Case):
    def test_a_queue_gives_each_message_once(self):
        self.serve("--queue", "q")
        self.smfsim("pub", "--queue", "q", "--mode", "persistent", "-n", 600, "--property", "n:=5", "--text", "hi")
        first = json.loads(self.smfsim("sub", "--queue", "q", "--json", "-n", 1)[0])
        self.assertEqual((first["queue"], first["text"], first["properties"]), ("q", "hi", {"n": 5}))
        self.smfsim("sub", "--queue", "q", "-n", 599)
        self.assertIn("received 0 of 1", self.smfsim("sub", "--queue", "q", "-n", 1, "--timeout", 0, status=1)[1])

    def test_a_refusal_has_the_brokers_words(self):
        self.serve("--config", SCENARIO)
        self.fails("pub", "--mode", "persistent", "-n", 20, "orders/a", "x" * 100_000, cause="503 Spool Over Quota")
        self.fails("sub", "--queue", "absent", cause="503 Unknown Queue")
        self.fails("pub", "--vpn", "absent", "a", cause="403 Message VPN Not Allowed")
        self.fails("pub", "--url", self.ready["urls"]["semp"], "a", cause="expected tcp://", status=2)
        self.fails("pub", "--queue", "absent", "x", cause="400 Queue Not Found")
        self.fails("sub", cause="give a subscription", status=2)
        self.fails("run", "--queue", "q", "--queue", "q", "--", "true", cause="--queue q: .*Already Exists", status=2)

    def test_sub_decodes_live_events(self):
        self.serve("--config", SCENARIO)
        listener = self.start("sub", "-n", 1, "#LOG/*/CLIENT/*/CLIENT_CLIENT_DISCONNECT/>", until="listening")
        self.smfsim("pub", "a")
        self.assertIn("disconnectReason: Peer TCP Closed", self.finish(listener))

    def test_record_replay_and_record_again_gives_the_same_file(self):
        first = self.serve("--record", "first.jsonl")
        self.smfsim("pub", "--file", "-", "a/b", stdin=b"\0\xff")
        first.terminate()
        self.finish(first)
        self.serve("--record", "second.jsonl")
        recorder = self.start("record", "-n", 3, "#LOG/>", "a/>", until="listening")
        before = (self.folder / "second.jsonl").read_text().count("\n")
        self.smfsim("replay", "--speed", "max", "first.jsonl")
        lines = (self.folder / "first.jsonl").read_text().splitlines()
        self.assertEqual((self.folder / "second.jsonl").read_text().splitlines()[before:][:3], lines[1:])
        timeless = [re.sub(r'"time":"[^"]*","vpn"', "", line) for line in self.finish(recorder).splitlines()]
        self.assertEqual(timeless, [re.sub(r'"time":"[^"]*","vpn"', "", line) for line in lines])


class Logs(Case):
    def test_events_reads_gzip_from_standard_input_and_filters(self):
        output, _ = self.smfsim("events", "--json", "--match", "#LOG/WARNING/>", stdin=gzip.compress(LOG.read_bytes()))
        self.assertEqual([json.loads(line)["line"] for line in output.splitlines()], [6, 7])

    def test_a_date_alone_takes_in_its_whole_day(self):
        whole, _ = self.smfsim("events", LOG)
        self.assertEqual(self.smfsim("events", "--from", "2025-03-04", "--until", "2025-03-04", LOG)[0], whole)
        self.assertEqual(self.smfsim("events", "--from", "2025-03-05", LOG)[0], "")
        self.assertEqual(self.smfsim("events", "--until", "2025-03-03", LOG)[0], "")

    def test_no_events_is_a_note_and_no_file_an_error(self):
        self.assertIn("no events were found", self.smfsim("events", stdin=b"a banner\n")[1])
        self.fails("events", LOG, "absent.log", cause="absent.log: No such file")

    def test_an_anonymous_recording_of_a_log_can_be_replayed(self):
        recording, _ = self.smfsim("events", "--anonymize", "--recording", LOG)
        self.assertNotRegex(recording, r"brk-a|198\.51\.100|username orders")
        self.serve("--management-vpn", "default")
        output, _ = self.smfsim("replay", "--speed", 1000, "--map-vpn", "default", stdin=recording.encode())
        self.assertEqual(output, "published 14, skipped 0, refused 0\n")

    def test_replay_names_the_options_that_it_lacks(self):
        self.serve()
        self.fails("replay", LOG, cause="'shop' or 'tills'.*--map-vpn")
        self.fails("replay", LOG, "--password", "wrong", cause="username and password")
        self.assertIn("--management-vpn", self.smfsim("replay", "--max-gap", 0, "--map-vpn", "default", LOG)[1])

    def test_replay_steps_or_waits_for_the_brokers_clock(self):
        self.serve("--clock", "manual")
        replay = "replay", "--map-vpn", "default", "--match", "#LOG/*/VPN/>", LOG
        self.assertIn("published 2,", self.smfsim(*replay, "--step", stdin=b"\n\n")[0])
        self.assertIn("published 1,", self.smfsim(*replay, "--broker-clock")[0])


class Usage(Case):
    def test_match_has_a_word_and_a_status_for_each_outcome(self):
        for arguments, word, status in [
            (("a/*", "a/b"), "match", 0),
            (("--mqtt", "a/#", "a"), "match", 0),
            (("--", "-a/>", "-a"), "no-match", 1),
            (("a//b", "a"), "invalid-subscription", 2),
            (("a", ""), "invalid-topic", 2),
        ]:
            self.assertRegex(self.smfsim("match", *arguments, status=status)[0], rf"\A{word} \w")

    def test_every_subcommand_has_an_example_and_the_manual_has_every_option(self):
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        commands = re.findall(r"^  (\w+) ", self.smfsim("--help")[0], re.MULTILINE)
        self.assertIn("serve", commands)
        for command in commands:
            text = self.smfsim(command, "--help")[0]
            self.assertRegex(text, rf"Example:\s+smfsim {command} ")
            self.assertEqual([option for option in re.findall(r"--[a-z-]+", text) if option not in manual], [])

    def test_a_mistake_is_one_line_with_status_2(self):
        self.fails("sevre", cause="sevre", status=2)
        self.fails("pub", "-n", "-1", "a", cause="not a number from 1", status=2)


if __name__ == "__main__":
    unittest.main()
