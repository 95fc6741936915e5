"""The admin's editor for the anomaly rules. Workers read the same file at each call."""
