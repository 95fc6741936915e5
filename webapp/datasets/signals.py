from django.dispatch import Signal

items_withdrawn = Signal()
"""Sent with the `version` that a case's items have just left, for whatever was derived from them to go too."""
