"""The GitHub Action. action.yml runs it as `python -m preflight.action`."""
