"""What SLOs would have shown and raised, had they been applied long ago."""
