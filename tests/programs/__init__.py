"""Tests of finding and fetching the real programs."""
