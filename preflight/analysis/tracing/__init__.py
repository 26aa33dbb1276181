"""Leads from a field of a rendered object back to the line that put it there."""
