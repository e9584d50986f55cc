"""Updates that a student works by hand: marking, hints and worksheets."""
