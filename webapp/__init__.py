"""The Django project, the launcher and the command line."""
