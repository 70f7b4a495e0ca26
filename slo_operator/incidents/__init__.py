"""Burns and incidents: whether one is going on, when it was, and where its bad events are."""
