"""Checks of a spec that its schema cannot make, and the wording of its mistakes."""
