"""The API's routes for findings, redaction and exports."""
