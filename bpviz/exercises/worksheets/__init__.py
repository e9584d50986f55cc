"""A problem of one update for each student, and the pages that it is printed on."""
