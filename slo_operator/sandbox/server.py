"""What every local server has: a port, a scratch folder, and a life that a `with` block bounds."""

from __future__ import annotations

import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from slo_operator.sandbox.loopback import HOST, free_port
from slo_operator.sandbox.process import Process
from slo_operator.sandbox.programs import find_program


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
