"""Converts the SLOs of Sloth, Pyrra, OpenSLO and slo-generator into ServiceLevelObjectives."""
