"""Finds a server's program: on PATH, else in the user's cache, else by fetching it there."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

KUBERNETES_VERSION = "1.34.3"

# A download that failed is not tried again in this process: offline, each try costs a timeout.
_failures: dict[Path, str] = {}


class SandboxError(Exception):
    """A server did not start, or a command failed."""


class MissingProgramError(SandboxError):
    """A program is not on PATH and could not be fetched."""

    def __init__(self, program: str, remedy: str, causes: list[str]) -> None:
        why = f" ({'; '.join(causes)})" if causes else ""
        super().__init__(f"{program} is not available{why}. Install {remedy}.")
        self.program = program


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} from conda-forge"

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{self.version}"

    def program_path(self, folder: Path, program: str) -> Path:
        return folder / "bin" / program

    def unpack(self, folder: Path) -> None:
        try:
            import rattler
        except ImportError as error:
            raise SandboxError("py-rattler, which comes with the demo extra, is not installed") from error

        async def install() -> None:
            downloads = folder.parent / "conda"
            records = await rattler.solve(
                ["conda-forge"],
                [f"{self.name}=={self.version}"],
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, folder, cache_dir=downloads / "packages", show_progress=False)

        # In a thread, because the caller may be running an event loop already.
        pool = ThreadPoolExecutor(1)
        try:
            pool.submit(asyncio.run, install()).result()
        except Exception as error:  # rattler's errors have no base class of their own
            raise SandboxError(str(error).strip()) from error
        finally:
            pool.shutdown(wait=False)


@dataclass(frozen=True)
class DebianPackage:
    """The release of the distribution fixes the version."""

    name: str

    def __str__(self) -> str:
        return f"{self.name} from apt"

    @property
    def folder_name(self) -> str:
        return f"{self.name}-deb"

    def program_path(self, folder: Path, program: str) -> Path:
        return folder / "usr" / "bin" / program

    def unpack(self, folder: Path) -> None:
        if not (shutil.which("apt-get") and shutil.which("dpkg")):
            raise SandboxError("this system has no apt")
        # The system's own lists are root's, and often empty or out of date.
        state = folder.parent / "apt"
        for part in ("lists", "archives"):
            (state / part / "partial").mkdir(parents=True, exist_ok=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={state / 'lists'}", "-o", f"Dir::Cache={state}"]
        with tempfile.TemporaryDirectory(dir=state) as downloads:
            # One broken third-party source fails the update, and need not fail the download.
            _run([*apt, "-o", "Acquire::Languages=none", "update"], downloads, check=False)
            _run([*apt, "download", self.name], downloads)
            for archive in Path(downloads).glob("*.deb"):
                _run(["dpkg", "-x", str(archive), str(folder)], downloads)


Package = CondaPackage | DebianPackage


def _run(command: list[str], folder: str, *, check: bool = True) -> None:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    except subprocess.TimeoutExpired as error:
        raise SandboxError(f"{command[0]} timed out") from error
    if check and done.returncode:
        raise SandboxError(done.stderr.strip())


@dataclass(frozen=True)
class Program:
    remedy: str
    packages: tuple[Package, ...] = ()
    """Where it can be fetched from, best first."""
    other_names: tuple[str, ...] = ()


_KUBERNETES_SERVER = Program(
    "the Kubernetes server binaries on PATH", (CondaPackage("kubernetes-server", KUBERNETES_VERSION),)
)
PROGRAMS = {
    "etcd": Program("etcd on PATH", (CondaPackage("etcd", "3.4.16"),)),
    "kube-apiserver": _KUBERNETES_SERVER,
    "kube-controller-manager": _KUBERNETES_SERVER,
    "kubectl": Program("kubectl on PATH", (CondaPackage("kubernetes-client", KUBERNETES_VERSION),)),
    "helm": Program("Helm on PATH", (CondaPackage("kubernetes-helm", "3.19.0"),)),
    # The conda-forge build is older, and comes without promtool.
    "prometheus": Program("Prometheus on PATH", (DebianPackage("prometheus"), CondaPackage("prometheus", "2.34.0"))),
    # Debian 13 moved promtool into a package of its own.
    "promtool": Program(
        "promtool, which comes with Prometheus, on PATH", (DebianPackage("prometheus"), DebianPackage("promtool"))
    ),
    "victoria-metrics": Program(
        "single-node VictoriaMetrics on PATH", (DebianPackage("victoria-metrics"),), ("victoria-metrics-prod",)
    ),
    "weed": Program("SeaweedFS on PATH", (CondaPackage("seaweedfs", "4.18"),)),
    "vmalert": Program("vmalert on PATH", (DebianPackage("victoria-metrics"),), ("vmalert-prod",)),
    # Debian's build reads its templates from /usr/share, so unpacking it is not enough.
    "alertmanager": Program(
        "it with `apt-get install prometheus-alertmanager`, or put alertmanager on PATH",
        other_names=("prometheus-alertmanager",),
    ),
}


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "slo-operator"


def find_program(name: str) -> Path:
    """Return the path of one of PROGRAMS, or raise MissingProgramError."""
    program = PROGRAMS[name]
    for candidate in (name, *program.other_names):
        if found := shutil.which(candidate):
            return Path(found).absolute()
    causes = []
    for package in sorted(program.packages, key=lambda package: not _marker(package).exists()):
        folder = cache_folder() / package.folder_name
        if folder not in _failures:
            try:
                _fetch_once(package, folder)
            except (SandboxError, OSError) as error:
                _failures[folder] = f"could not fetch {package}: {error}"
        if folder in _failures:
            causes.append(_failures[folder])
        elif (path := package.program_path(folder, name)).exists():
            return path
    raise MissingProgramError(name, program.remedy, causes)


def is_available(name: str) -> bool:
    try:
        find_program(name)
    except MissingProgramError:
        return False
    return True


def _marker(package: Package) -> Path:
    return cache_folder() / package.folder_name / ".complete"


def _fetch_once(package: Package, folder: Path) -> None:
    if _marker(package).exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    console = Console(stderr=True)
    columns = SpinnerColumn(finished_text="✓"), TextColumn("{task.description}"), TimeElapsedColumn()
    if not console.is_terminal:
        console.print(f"Fetching {package} into {folder}", markup=False, soft_wrap=True)
    with (
        Progress(*columns, console=console, disable=not console.is_terminal) as progress,
        (folder.parent / ".lock").open("w") as lock,
    ):
        task = progress.add_task(f"Fetching {package}", total=1)
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _marker(package).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            package.unpack(folder)
            _marker(package).touch()
        progress.advance(task)
