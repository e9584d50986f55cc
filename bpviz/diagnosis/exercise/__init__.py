"""Ng's exercise: one fixed problem, whose gradient is compared with those of the planted mistakes and their pairs."""
