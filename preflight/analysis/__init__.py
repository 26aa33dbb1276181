"""What the rules share: their subjects, trial renders, the search for causes, and wording."""
