"""One tool, run by an analyst: its form, the request, and the report."""
