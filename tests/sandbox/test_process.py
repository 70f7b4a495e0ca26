import signal
import subprocess
import sys
import threading

import psutil
import pytest

from slo_operator.demo.sandbox import MissingProgramError, SandboxError, find_program
from slo_operator.demo.sandbox.server import Process
from tests.support.waiting import wait_for

IDLE = [sys.executable, "-c", "import signal; print('up', flush=True); signal.pause()"]
PARENT = f"""
import pathlib, signal, sys
from slo_operator.demo.sandbox.server import Process
child = Process({IDLE!r}, pathlib.Path(sys.argv[1]))
child.wait_until(child.output)
print(child.pid, flush=True)
signal.pause()
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_child_dies_with_its_parent(tmp_path, number):
    with subprocess.Popen([sys.executable, "-c", PARENT, tmp_path / "idle.log"], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(number)
    wait_for(lambda: has_ended(child), 5, "the child to end")


def test_a_child_outlives_the_thread_that_started_it(tmp_path):
    started = []

    def start():
        started.append(Process(IDLE, tmp_path / "idle.log"))
        started[0].wait_until(started[0].output)

    thread = threading.Thread(target=start)
    thread.start()
    wait_for(lambda: thread.native_id not in [alive.id for alive in psutil.Process().threads()], 10, "it to end")
    assert started[0].terminate() == -signal.SIGTERM


def test_a_server_that_dies_while_starting_is_reported_with_its_output(tmp_path):
    process = Process([sys.executable, "-c", "raise SystemExit('port taken')"], tmp_path / "web.log")
    with pytest.raises(SandboxError, match=r"web exited with status 1.*\nport taken"):
        process.wait_until(lambda: False)


def test_a_program_that_cannot_be_had_comes_with_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(MissingProgramError, match=r"no apt.*Install single-node VictoriaMetrics"):
        find_program("victoria-metrics")
