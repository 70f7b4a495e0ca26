"""The cluster as the operator knows it: watches, their caches, and the resync."""
