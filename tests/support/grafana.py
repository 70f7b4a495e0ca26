"""Table panels, as Grafana's own library transforms them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from slo_operator.demo.sandbox import MissingProgramError
from slo_operator.demo.sandbox.programs import cache_folder

SOURCE = Path(__file__).parents[1] / "e2e/grafana"


def _modules():
    folder, wanted = cache_folder() / "grafana", (SOURCE / "package.json").read_text()
    if not (shutil.which("node") and shutil.which("npm")):
        raise MissingProgramError("npm", "Node.js and npm on PATH", [])
    if not (done := folder / ".complete").exists() or done.read_text() != wanted:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "package.json").write_text(wanted)
        subprocess.run(
            ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"], cwd=folder, check=True
        )
        done.write_text(wanted)
    return folder / "node_modules"


def _frame(name, result):
    """As the Prometheus datasource makes it, for the format Table and several queries."""
    labels = sorted({label for series in result for label in series["metric"]})
    fields = [{"name": "Time", "type": "time", "values": [0] * len(result)}]
    fields += [
        {"name": label, "type": "string", "values": [s["metric"].get(label, "") for s in result]} for label in labels
    ]
    values = [float(series["value"][1]) for series in result]
    return {"refId": name, "fields": [*fields, {"name": f"Value #{name}", "type": "number", "values": values}]}


def rows_of(panel, query):
    frames = [_frame(target["refId"], query(target["expr"])) for target in panel["targets"]]
    given = json.dumps({"frames": frames, "transformations": panel["transformations"]})
    env = os.environ | {"NODE_PATH": str(_modules())}
    done = subprocess.run(["node", SOURCE / "transform.js"], input=given, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (rows,) = json.loads(done.stdout)
    return rows
