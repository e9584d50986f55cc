"""The maths, in Han & Kamber's symbols. Start with `backprop.py`, then read `descent.py`.

Every function works on a batch: a matrix with one row for each case. A line that ends in `# eq: name` is the one
that the dashboard shows beside the equation of that name.
"""
