"""Lessons. Each is one Markdown file; the built-in ones are in `text/lessons`."""
