"""What the tests of every package do in a folder outside the checkout."""

import os
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[2]


def environment(**changes):
    """A user's environment. None removes a variable."""
    ours = ("PYTEST_", "INTEROP_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    files = {"RECORDING": "recordings/quota-incident.jsonl", "TWO_SITES": "scenarios/two-sites.json"}
    changed = kept | {name: ROOT / "fixtures" / path for name, path in files.items()} | changes
    return {name: str(value) for name, value in changed.items() if value is not None}


def run(folder, *command, status=0, **variables):
    done = subprocess.run(
        command, cwd=folder, env=environment(**variables), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def examples(page: str, language: str) -> list[str]:
    """The code blocks in that language on a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text(), re.M | re.S)


def project(tmp_path_factory, name, language, example):
    """Copies the tests in the folder `name`, and adds the manual's example in that language as the file `example`."""
    folder = tmp_path_factory.mktemp(name)
    shutil.copytree(HERE / name, folder, dirs_exist_ok=True)
    (code,) = examples(name, language)
    (folder / example).write_text(code)
    return folder


def expect_broker_to_end_with(folder, *command, **variables):
    """The command starts a broker, prints its pid, and waits on its standard input. It is then killed."""
    temporary = folder / "temporary"
    temporary.mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment(TMPDIR=temporary, **variables), **pipes) as test:
        broker = os.pidfd_open(int(test.stdout.readline()))
        try:
            assert not select.select([broker], [], [], 0)[0], "the broker ended too soon"
            test.kill()
            if not select.select([broker], [], [], 10)[0]:
                signal.pidfd_send_signal(broker, signal.SIGKILL)
                raise AssertionError("the broker outlived the test's process")
        finally:
            os.close(broker)
    assert not list(temporary.glob("smfsim-*"))
