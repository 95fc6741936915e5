"""Reviewed findings, reports and bundles that can be verified."""
