"""Training jobs, the registry of policies, and promotion."""
