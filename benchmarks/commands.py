"""Times `validate`, `render` and every `--help`, as a user runs them. Exits 1 if a goal is missed.

With the path of another checkout, it runs each command there too, turn by turn, and `render` must be five times faster.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from slo_operator.cli import COMMANDS

VALIDATED, RENDERED = 1000, 2000
RUNS = 3
VALIDATE_GOAL = 5.0
HELP_GOAL = 0.3
RENDER_SPEEDUP = 5
THIS_CHECKOUT = Path(__file__).resolve().parents[1]

# Every query differs from the others, so that no cache flatters the result.
INDICATORS = (
    """ratio:
      errors: requests_total{job="NAME",code=~"5..|429"}
      total: requests_total{job="NAME"}""",
    """latency:
      histogram: request_duration_seconds{job="NAME",route!~"/health.*"}
      threshold: 300ms""",
    """expression:
      errors: sum(increase(failed_total{job="NAME"}[{{window}}])) + sum(increase(lost_total{job="NAME"}[{{window}}]))
      total: sum(increase(started_total{job="NAME",queue=~"high|low"}[{{window}}]))""",
)
MANIFEST = """---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: NAME
  namespace: shop
  labels: {team: payments}
spec:
  description: Requests to NAME succeed.
  target: 99.9
  window: 28d
  indicator:
    INDICATOR
  alerting:
    labels: {team: payments}
    annotations: {runbook_url: "https://wiki.example.com/NAME"}
"""


def cpu_seconds(checkout: Path, bytecode: Path, arguments: tuple[str, ...]) -> float:
    """Unlike the time on the clock, this leaves out the waiting for a core on a busy machine."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "slo_operator", *arguments]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=checkout, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(title: str, checkouts: list[Path], bytecode: Path, *arguments: str) -> list[float]:
    """Print and return each checkout's median, which leaves out the run that compiles the bytecode."""
    runs = [[cpu_seconds(checkout, bytecode, arguments) for checkout in checkouts] for _ in range(RUNS)]
    ours, *others = medians = [statistics.median(column) for column in zip(*runs, strict=True)]
    beside = "".join(f"   other {other:5.2f} s, {other / ours:.1f} times as long" for other in others)
    print(f"{title:<40} {ours:5.2f} s of CPU{beside}", flush=True)
    return medians


def main(other: str | None = None) -> int:
    both = [THIS_CHECKOUT, Path(other)] if other else [THIS_CHECKOUT]
    manifests = [
        MANIFEST.replace("INDICATOR", INDICATORS[number % len(INDICATORS)]).replace("NAME", f"service-{number}")
        for number in range(RENDERED)
    ]
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        file, folder, fleet, bytecode = (Path(scratch, name) for name in ("all.yaml", "each", "fleet.yaml", "bytecode"))
        file.write_text("".join(manifests[:VALIDATED]))
        fleet.write_text("".join(manifests))
        folder.mkdir()
        for number, manifest in enumerate(manifests[:VALIDATED]):
            (folder / f"{number}.yaml").write_text(manifest)
        for title, path in {
            "validate, one SLO": folder / "0.yaml",
            f"validate, {VALIDATED:,} SLOs in one file": file,
            f"validate, {VALIDATED:,} SLOs in {VALIDATED:,} files": folder,
        }.items():
            if measure(title, both, bytecode, "validate", str(path))[0] > VALIDATE_GOAL:
                missed.append(title)
        ours, *others = measure(f"render, {RENDERED:,} SLOs", both, bytecode, "render", str(fleet))
        missed += ["render" for seconds in others if seconds < RENDER_SPEEDUP * ours]
        for arguments in (["--help"], *([command, "--help"] for command in COMMANDS)):
            # The other checkout may lack a command.
            checkouts = both if arguments == ["--help"] else [THIS_CHECKOUT]
            if measure(title := " ".join(arguments), checkouts, bytecode, *arguments)[0] > HELP_GOAL:
                missed.append(title)
    print(f"Missed: {'; '.join(missed)}" if missed else "Every goal is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
