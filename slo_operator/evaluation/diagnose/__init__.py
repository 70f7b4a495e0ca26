"""The mistakes in an SLO that only its data shows."""
