"""Alerts: an SLO's Prometheus rules, and getting them to a ruler. They page without the operator."""
