"""The ledger: bad and total events per hour, how they add up to a window, and how they are stored."""
