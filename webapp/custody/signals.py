from django.dispatch import Signal

case_deleting = Signal()
"""Sent with `case`, inside the transaction that deletes it and before its rows go.

A receiver may return the `Path`s of files and folders under the site's home. They are removed after the commit, even
if the site crashes in between. An exception keeps the case.
"""
