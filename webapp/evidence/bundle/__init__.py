"""Write and verify signed bundles. Nothing here needs Django or a database."""
