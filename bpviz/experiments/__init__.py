"""What the dashboard can be set to: the table of settings, presets, links, forks and uploads."""
