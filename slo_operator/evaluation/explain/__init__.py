"""Asks the backend when an SLO's incidents were, and for the series in which their causes are found."""
