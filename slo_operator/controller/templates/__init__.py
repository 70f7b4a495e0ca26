"""Makes, repairs and removes the SLOs of SLOTemplates."""
