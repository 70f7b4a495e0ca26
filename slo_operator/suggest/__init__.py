"""Decides which SLOs a backend's series call for."""
