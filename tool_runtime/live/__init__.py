"""Watch streams and folders as footage arrives, with past frames only."""
