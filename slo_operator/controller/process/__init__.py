"""The operator as a process: start-up, leadership, settings and logs."""
