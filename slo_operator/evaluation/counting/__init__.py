"""Reads the counts of spans of time from a backend."""
