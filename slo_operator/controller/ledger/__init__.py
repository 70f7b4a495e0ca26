"""An SLO's ledger in the cluster."""
