"""Asks a backend which services it knows, and how they have done."""
