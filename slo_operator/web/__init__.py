"""What the operator serves: metrics, probes and the status page."""
