"""Django's Postgres back end, quick to recover when Postgres has restarted."""
