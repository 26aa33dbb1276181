"""The reducer, its predicates, and the search through history."""
