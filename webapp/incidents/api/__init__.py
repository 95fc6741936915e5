"""The API's routes for cases, files and runs."""
