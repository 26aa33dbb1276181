"""The GitHub Action, and stand-ins for GitHub."""
