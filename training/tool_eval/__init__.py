"""Measure the tools on labelled folders."""
