"""The custody log, retention, legal hold and deletion."""
