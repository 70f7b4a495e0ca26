"""A Kubernetes operator for service level objectives."""

from slo_operator import aliases

__version__ = "0.1.0"

aliases.install()
