"""What every local server has: a port, a scratch folder, and child processes that a `with` block bounds."""

import errno
import http.client
import os
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from slo_operator.demo.sandbox.programs import SandboxError, find_program

HOST = "127.0.0.1"

# Below the ephemeral range, so that no outgoing connection takes the port of a server that is stopped for a while.
_PORTS = range(20_000, 32_000)
_claims: list[socket.socket] = []
# Asks Linux for SIGKILL when the parent dies, then becomes the program. preexec_fn is unsafe beside threads.
_DIE_WITH_PARENT = """
import ctypes, os, signal, sys
PR_SET_PDEATHSIG = 1
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))
if os.getppid() == int(sys.argv[1]):
    os.execv(sys.argv[2], sys.argv[2:])
"""

# That signal comes when the spawning *thread* ends, so all children come from one that lasts as long as the process.
_spawner = ThreadPoolExecutor(1, thread_name_prefix="spawner")


def free_port() -> int:
    """No other call gets it while this process lives, in this process or another, although it is not bound yet."""
    while True:
        port, claim = secrets.choice(_PORTS), socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0slo-operator-port-{port}")
            with socket.socket() as probe:
                probe.bind((HOST, port))
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            _claims.append(claim)
            return port


def fetch(
    url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None, tls: ssl.SSLContext | None = None
) -> bytes:
    """GET, or POST a body, past any proxy in the environment."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPSHandler(context=tls) if tls else urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    with opener.open(urllib.request.Request(url, body, dict(headers or {})), timeout=60) as response:
        content: bytes = response.read()
    return content


def answers(url: str, headers: Mapping[str, str] | None = None, tls: ssl.SSLContext | None = None) -> bool:
    try:
        fetch(url, headers=headers, tls=tls)
    except (OSError, http.client.HTTPException):
        return False
    return True


class Process:
    def __init__(self, command: Sequence[str | Path], log_file: Path, env: Mapping[str, str] | None = None) -> None:
        self.name = log_file.stem
        self._log_file = log_file
        with log_file.open("ab") as log:
            self._log_start = log.tell()
            self._popen = _spawner.submit(
                lambda: subprocess.Popen(
                    [sys.executable, "-I", "-S", "-c", _DIE_WITH_PARENT, str(os.getpid()), *map(str, command)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=env,
                    cwd=log_file.parent,
                    # Ctrl-C then reaches only the parent, which stops its children in order.
                    start_new_session=True,
                )
            ).result()

    @property
    def pid(self) -> int:
        return self._popen.pid

    @property
    def exit_status(self) -> int | None:
        return self._popen.poll()

    @property
    def running(self) -> bool:
        return self.exit_status is None

    def output(self) -> str:
        return self._log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def wait_until(self, ready: Callable[[], object], timeout: float = 90) -> None:
        deadline = time.monotonic() + timeout
        while not ready():
            if not self.running:
                raise self.failure(f"exited with status {self.exit_status}")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {timeout:g} s")
            time.sleep(0.05)

    def failure(self, what: str) -> SandboxError:
        last_lines = "\n".join(self.output().splitlines()[-20:])
        return SandboxError(f"{self.name} {what}. Its last output:\n{last_lines}")

    def signal(self, number: int) -> None:
        self._popen.send_signal(number)

    def kill(self) -> int:
        self.signal(signal.SIGKILL)
        return self._popen.wait()

    def terminate(self, grace: float = 10) -> int:
        """Ask it to stop, kill it if it does not, and return its exit status."""
        self.signal(signal.SIGTERM)
        try:
            return self._popen.wait(grace)
        except subprocess.TimeoutExpired:
            return self.kill()


class Server(ABC):
    """Entering starts it. `stop` and `start` keep its port and data. Leaving kills it and removes its folder."""

    folder: Path

    def __init__(self) -> None:
        self.address = f"{HOST}:{free_port()}"
        self.url = f"http://{self.address}"
        self._processes: dict[str, Process] = {}

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"slo-{type(self).__name__.lower()}-"))
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        for process in reversed(self._processes.values()):
            process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _prepare(self) -> None:  # noqa: B027 - not every server needs files
        """Fill the folder, once."""

    @abstractmethod
    def start(self) -> None:
        """Return when the server is ready."""

    def stop(self) -> None:
        for process in reversed(self._processes.values()):
            process.terminate()

    def check_running(self) -> None:
        for process in self._processes.values():
            if not process.running:
                raise process.failure(f"exited with status {process.exit_status}")

    def _spawn_with_flags(self, program: str, flags: Mapping[str, object], *more: str) -> Process:
        spelled = (f"--{name}={value}" for name, value in flags.items())
        return self._spawn(program, [find_program(program), *spelled, *more])

    def _spawn(self, name: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Process:
        """Start a process, in place of any earlier one of that name."""
        if name in self._processes:
            self._processes[name].kill()
        self._processes[name] = Process(command, self.folder / f"{name}.log", env)
        return self._processes[name]
