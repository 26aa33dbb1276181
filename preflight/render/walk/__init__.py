"""From the roots to every Application below them, or to those that a change or a folder concerns."""
