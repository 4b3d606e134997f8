"""Runs the manual's commands, loads its JSON, and follows its links."""

import re
import shutil
import subprocess
import unittest

from shell import LOG, PATIENCE_S, ROOT, SMFSIM, Case

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# The reader's own programs are stood in for, and commands that would wait for ever are told not to.
PRELUDE = """
smfsim() {
  case $1 in
    serve) "$SMFSIM" "$@" --ephemeral --exit-with-stdin </dev/null ;;
    sub | record) "$SMFSIM" "$@" --timeout 0 ;;
    *) "$SMFSIM" "$@" ;;
  esac
}
curl() { command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }
kubectl() { cat event.log; }
mosquitto_sub() { :; }
"""


def blocks(*languages):
    for page in PAGES:
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            if language in languages:
                yield page.name, code


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(Case):
    def test_commands_succeed(self):
        shutil.copytree(ROOT / "fixtures/scenarios", self.folder / "fixtures/scenarios")
        (self.folder / "event.log").write_text(LOG.read_text().replace(" shop ", " prod ").replace(" tills ", " prod "))
        (self.folder / "pytest").symlink_to(shutil.which("true"))
        (self.folder / "smfsim").symlink_to(SMFSIM)
        self.environment |= {"SMFSIM": SMFSIM, "PASSWORD": "admin", "PATH": f"{self.folder}:{self.environment['PATH']}"}
        (self.folder / "start.json").write_text("""{
            "msgVpns": [{"msgVpnName": "shop"}],
            "usernames": [{"userName": "ops", "password": "admin", "globalAccessLevel": "read-only"}]}""")
        # Those that build or install are run by scripts/interop and by CI itself.
        commands = [(page, code) for page, code in blocks("sh") if re.search(r"^(smfsim|curl|kubectl) ", code, re.M)]
        self.assertGreater(len(commands), 10)
        for page, code in commands:
            with self.subTest(page=page, code=code):
                self.run_commands(code)

    def run_commands(self, code):
        broker = self.serve("--config", "start.json", "--redundancy")
        urls = self.ready["urls"]
        code = re.sub(r"(http://)?(localhost|127.0.0.1):8080|https://broker.example:1943", urls["semp"], code)
        code = code.replace("localhost:9000", urls["rest"]).replace("waitMs=5000", "waitMs=0")
        self.assertNotIn(".example", code)
        script = ["bash", "-euo", "pipefail", "-c", f"{PRELUDE}{code}\nwait"]
        done = subprocess.run(script, cwd=self.folder, env=self.environment, capture_output=True, timeout=PATIENCE_S)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        broker.terminate()
        self.finish(broker)

    def test_json_is_taken_for_what_it_is(self):
        for page, code in blocks("json", "jsonc"):
            with self.subTest(page=page, code=code):
                (self.folder / "example.json").write_text(code)
                if '"smfsimRecording"' in code:
                    self.assertIn("VPN_VPN_STATE_CHANGE", self.smfsim("events", "example.json")[0])
                elif '"pid"' in code:
                    self.serve("--tls")
                    self.assertEqual(re.findall(r'"(\w+)": (?!"\w+://)', code), list(self.ready))
                else:
                    self.smfsim("run", "--config" if '"msgVpns"' in code else "--faults", "example.json", "--", "true")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


if __name__ == "__main__":
    unittest.main()
