"""Verdicts on a student's own code and arithmetic."""
