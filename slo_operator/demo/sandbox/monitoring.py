"""A real Prometheus and Alertmanager."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml

from slo_operator.demo.sandbox.programs import SandboxError, find_program
from slo_operator.demo.sandbox.server import Server, answers, fetch

Series = tuple[str, Iterable[float], Iterable[float]]
"""A series such as `m{a="b"}`, its ascending Unix times in seconds, and its values."""

History = Iterable[Series]


def samples(history: History) -> Iterator[tuple[str, float, float]]:
    for series, times, values in history:
        for time, value in zip(times, values, strict=True):
            yield series, time, value


class Prometheus(Server):
    """`targets` maps a job's name to the host:port to scrape. Rules are the *.yaml and *.yml files in `rules_dir`."""

    def __init__(
        self,
        *,
        targets: Mapping[str, str] | None = None,
        scrape_interval: str = "1s",
        evaluation_interval: str = "1s",
        rules_dir: Path | None = None,
        alertmanager: str | None = None,
        history: History = (),
        retention: str = "10y",
        web_config: Mapping[str, Any] | None = None,
        remote_write: bool = False,
        native_histograms: bool = False,
        flags: Sequence[str] = (),
        external_labels: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self._targets = dict(targets or {})
        self._intervals = {"scrape_interval": scrape_interval, "evaluation_interval": evaluation_interval}
        self._external_labels = dict(external_labels or {})
        self._rules_dir = rules_dir
        self._alertmanager = alertmanager
        self._history = history
        self._web_config = dict(web_config or {})
        self._flags = [f"--storage.tsdb.retention.time={retention}", *flags]
        if remote_write:
            self._flags.append("--web.enable-remote-write-receiver")
        if native_histograms:
            self._flags.append("--enable-feature=native-histograms")
        if "tls_server_config" in self._web_config:
            self.url = f"https://{self.address}"

    @property
    def rules_dir(self) -> Path:
        return (self._rules_dir or self.folder / "rules").absolute()

    def start(self) -> None:
        flags = {
            "config.file": self.folder / "prometheus.yaml",
            "web.config.file": self.folder / "web.yaml",
            "storage.tsdb.path": self.folder / "data",
            "web.listen-address": self.address,
            "web.external-url": self.url,
        }
        process = self._spawn_with_flags("prometheus", flags, "--web.enable-lifecycle", *self._flags)
        # Unlike /-/ready, the log can be read whatever certificates and passwords the web config asks for.
        process.wait_until(lambda: "Server is ready to receive web requests" in process.output())

    def reload(self) -> None:
        fetch(f"{self.url}/-/reload", b"")

    def set_targets(self, targets: Mapping[str, str]) -> None:
        self._targets = dict(targets)
        self._write_config()
        self.reload()

    def can_notify(self) -> bool:
        """After a reload it knows no Alertmanager for some seconds, and an alert that fires then is a minute late."""
        return bool(json.loads(fetch(f"{self.url}/api/v1/alertmanagers"))["data"]["activeAlertmanagers"])

    def query(self, promql: str, at: float | None = None) -> list[Any]:
        """The `result` of an instant query."""
        form = {"query": promql} | ({} if at is None else {"time": str(at)})
        result: list[Any] = json.loads(fetch(f"{self.url}/api/v1/query", urlencode(form).encode()))["data"]["result"]
        return result

    def _prepare(self) -> None:
        self.rules_dir.mkdir(parents=True, exist_ok=True)
        (self.folder / "web.yaml").write_text(yaml.safe_dump(self._web_config))
        self._write_config()
        self._backfill()

    def _write_config(self) -> None:
        config: dict[str, Any] = {
            "global": self._intervals | {"external_labels": self._external_labels},
            "rule_files": [str(self.rules_dir / pattern) for pattern in ("*.yaml", "*.yml")],
            "scrape_configs": [
                {"job_name": job, "honor_labels": True, "static_configs": [{"targets": [address]}]}
                for job, address in self._targets.items()
            ],
        }
        if self._alertmanager:
            config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [self._alertmanager]}]}]}
        (self.folder / "prometheus.yaml").write_text(yaml.safe_dump(config))

    def _backfill(self) -> None:
        source = self.folder / "history.txt"
        with source.open("w", encoding="utf-8") as text:
            text.writelines(f"{series} {value} {time}\n" for series, time, value in samples(self._history))
            if not text.tell():
                return
            text.write("# EOF\n")
        # promtool reads the whole file once for each block, and by default a block is two hours.
        backfill = ["tsdb", "create-blocks-from", "--max-block-duration=10000h", "openmetrics"]
        done = subprocess.run(
            [find_program("promtool"), *backfill, source, self.folder / "data"], capture_output=True, text=True
        )
        source.unlink()
        if done.returncode:
            raise SandboxError(f"promtool refused the history: {done.stderr.strip()}")


class Alertmanager(Server):
    """`config` is the configuration file, as a mapping or as YAML."""

    def __init__(self, config: Mapping[str, Any] | str) -> None:
        super().__init__()
        self._config = config if isinstance(config, str) else yaml.safe_dump(dict(config))

    def _prepare(self) -> None:
        (self.folder / "alertmanager.yaml").write_text(self._config, encoding="utf-8")

    def start(self) -> None:
        flags = {
            "config.file": self.folder / "alertmanager.yaml",
            "storage.path": self.folder / "data",
            "web.listen-address": self.address,
            "web.external-url": self.url,
            # Otherwise it listens for peers on every interface.
            "cluster.listen-address": "",
        }
        self._spawn_with_flags("alertmanager", flags).wait_until(lambda: answers(f"{self.url}/-/ready"))
