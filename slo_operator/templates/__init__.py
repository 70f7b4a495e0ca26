"""SLOTemplates: which objects they select, the SLO that each gets, and their status."""
