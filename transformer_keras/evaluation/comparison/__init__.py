"""The `compare` command: measure several models, and write a report for a thesis."""
