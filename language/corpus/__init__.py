"""From files and downloads to a clean, split corpus."""
