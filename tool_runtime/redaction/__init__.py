"""Blur everyone in a stretch of footage but the chosen subjects. Whatever is in doubt is blurred."""
