"""The words that all the rest share: files, locations, findings and results."""
