import json
import os
import re
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from scratch import ROOT, examples, expect_broker_to_end_with, project, run

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
GIT_URL = f"git+{ROOT.as_uri()}#subdirectory=fixtures/python"  # This is HEAD, without uncommitted changes.


def install(folder, source, **variables):
    """Returns the Python of a new environment, which borrows pytest and the client library from this one."""
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    run(folder, *PIP, "--python", python, "install", source, **variables)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


def build_wheel(folder, source=ROOT / "fixtures/python", **settings):
    return run(folder, *PIP, "wheel", "--no-build-isolation", "--no-deps", source, **settings)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = project(tmp_path_factory, "python", "python", "test_example.py")
    build_wheel(folder)
    install(folder, *folder.glob("*.whl"))
    return folder


def run_pytest(folder, *arguments, python="venv/bin/python", status=0):
    return run(
        folder, python, "-m", "pytest", "--quiet", "--strict-markers", *arguments, status=status, SMFSIM_BIN=None
    )


def test_wheel_is_tagged_for_this_platform_alone_and_brings_the_command(folder):
    assert [wheel.name for wheel in folder.glob("*.whl")] == [f"smfsim-0.1.0-py3-none-linux_{os.uname().machine}.whl"]
    assert run(folder, "venv/bin/smfsim", "match", "a/*", "b/c", status=1, SMFSIM_BIN=None).startswith("no-match")


def test_example_and_calls_under_xdist(folder):
    run_pytest(folder, "--numprocesses", "2", "test_example.py", "test_calls.py")


@pytest.mark.parametrize("page", ["recipes", "harness", "oauth", "failover-and-bridges"])
def test_every_test_on_a_page_of_the_manual_passes(folder: Path, tmp_path: Path, page: str) -> None:
    code = "\n\n".join(examples(page, "python"))
    (tmp_path / "test_page.py").write_text(code)
    shutil.copy(ROOT / "fixtures/recordings/quota-incident.jsonl", tmp_path)
    shutil.copy(ROOT / "fixtures/scenarios/two-sites.json", tmp_path)
    assert f"{code.count('def test_')} passed" in run_pytest(tmp_path, python=folder / "venv/bin/python")


def test_real_client_survives_faults_and_chaos(folder):
    run_pytest(folder, "test_faults.py")


def test_paths_in_options_start_at_the_root_folder(folder, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nsmfsim_options = --config start.json --queue q=t\n")
    (tmp_path / "start.json").write_text("{}")
    (tmp_path / "inner").mkdir()
    shutil.copy(folder / "configured.py", tmp_path / "inner")
    assert "2 passed" in run_pytest(tmp_path / "inner", "configured.py", python=folder / "venv/bin/python")


@pytest.mark.parametrize(("option", "brokers"), [("--seed=1", 1), ("--chaos=1", 2)])
def test_broker_is_shared_unless_a_reset_would_undo_its_options(folder, option, brokers):
    output = run_pytest(folder, "configured.py", "--capture=no", f"--override-ini=smfsim_options=--queue q=t {option}")
    assert len(set(re.findall(r"pid \d+", output))) == brokers


def test_failed_tests_gain_the_report(folder):
    output = run_pytest(folder, "failing.py", "--junit-xml=report.xml", status=1)
    assert "2 failed, 2 passed, 1 error" in output
    for text in (output, (folder / "report.xml").read_text()):
        assert "the subscription wants 'eu'" in text
        assert "unreceived: 1 message to 'orders/us'" in text
        assert "(refuse on login) never fired" in text
        assert "dmrEnabled" in text


def test_application_outlives_a_test(folder):
    assert "3 passed" in run_pytest(folder, "outliving.py", "--override-ini=smfsim_between_tests=clear")


def test_marker_adds_to_the_options_of_all_tests(folder, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nsmfsim_options = --config a.json --seed 1\n")
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(
            json.dumps({"msgVpns": [{"msgVpnName": "default", "queues": [{"queueName": name}]}]})
        )
    (tmp_path / "test_both.py").write_text(
        "import pytest\n"
        "@pytest.mark.smfsim('--config', 'b.json', '--seed', '2')\n"
        "def test_both(smfsim_broker): assert smfsim_broker.depth('a') == smfsim_broker.depth('b') == 0\n"
    )
    assert "1 passed" in run_pytest(tmp_path, python=folder / "venv/bin/python")


def test_plugin_works_under_debians_pytest(folder, tmp_path):
    run(folder, *PIP, "install", "--target", tmp_path, "pytest==7.2.1")
    command = ["venv/bin/python", "-m", "pytest", "-p", "no:xdist"]
    output = run(folder, *command, "failing.py", status=1, PYTHONPATH=tmp_path, SMFSIM_BIN=None)
    for text in ("pytest-7.2.1", "2 failed, 2 passed, 1 error", "the subscription wants 'eu'", "never fired"):
        assert text in output


def test_explore_option_finds_the_consumer_that_is_not_idempotent(folder):
    output = run_pytest(folder, "ledger.py", "--smfsim-explore=10", status=1)
    assert "1 failed, 1 passed" in output
    assert re.search(r'books_every_delivery: Seed \d+ fails. It takes 1 fault.*\n.*"payload":"payment \d"', output)
    assert "books_each_payment_once: All 10 seeds passed, with" in output


def test_explore_command_reaches_the_fixtures_broker_and_saves_what_fails_it(folder):
    test = ["venv/bin/python", "-m", "pytest", "ledger.py::test_books_every_delivery"]
    output = run(folder, "venv/bin/smfsim", "explore", "--output", "found.json", "--", *test, status=1, SMFSIM_BIN=None)
    assert "It takes 1 fault" in output
    again = run(folder, *test, "--override-ini=smfsim_options=--faults found.json", status=1, SMFSIM_BIN=None)
    assert "assert 55 == 50" in again


def test_python_broker_ends_with_a_killed_process(folder):
    hold = "import smfsim; broker = smfsim.Broker(); print(broker.pid, flush=True); input()"
    expect_broker_to_end_with(folder, "venv/bin/python", "-c", hold, SMFSIM_BIN=None)


def test_git_url_packs_a_given_program(folder, tmp_path):
    run_pytest(folder, "test_example.py", python=install(tmp_path, GIT_URL))


@pytest.mark.skipif(bool(os.environ.get("SMFSIM_SKIP_SOURCE_BUILD")), reason="SMFSIM_SKIP_SOURCE_BUILD is set")
def test_git_url_builds_the_program(folder, tmp_path):
    run_pytest(folder, "test_example.py", python=install(tmp_path, GIT_URL, SMFSIM_BIN=None))


@pytest.mark.parametrize(("program", "reason"), [(None, "sources are not here"), (Path("smfsim"), "absolute path")])
def test_wheel_without_a_program_is_not_built(tmp_path, program, reason):
    alone = shutil.copytree(ROOT / "fixtures/python", tmp_path / "a/b/python")
    assert reason in build_wheel(tmp_path, alone, status=1, SMFSIM_BIN=program)
