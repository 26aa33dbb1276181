"""Edits, and the proof that they are safe."""
