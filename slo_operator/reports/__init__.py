"""What the ledgers say of a period: the arithmetic of reports and of the status page."""
