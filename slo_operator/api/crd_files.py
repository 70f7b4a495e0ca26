"""Finds the generated CustomResourceDefinitions."""

from pathlib import Path


def read_crds() -> str:
    """Return all of them as one YAML stream."""
    here = Path(__file__).resolve().parent
    checkout = here.parents[1]
    # An editable install copies crds/ once, so in a checkout only the original is current.
    in_checkout = (checkout / "pyproject.toml").is_file() and (checkout / "crds").is_dir()
    folder = (checkout if in_checkout else here) / "crds"
    return "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.yaml")))
