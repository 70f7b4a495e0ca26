"""Real servers on loopback, for the demo and the tests."""

from slo_operator.demo.sandbox.control_plane import ControlPlane
from slo_operator.demo.sandbox.monitoring import Alertmanager, History, Prometheus, Series
from slo_operator.demo.sandbox.programs import MissingProgramError, SandboxError, find_program, is_available
from slo_operator.demo.sandbox.server import free_port

__all__ = [
    "Alertmanager",
    "ControlPlane",
    "History",
    "MissingProgramError",
    "Prometheus",
    "SandboxError",
    "Series",
    "find_program",
    "free_port",
    "is_available",
]
