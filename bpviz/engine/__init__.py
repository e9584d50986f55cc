"""The maths, in Han & Kamber's symbols. `backprop.py` is the whole algorithm; `methods/` has one file a method.

A line that ends in `# eq: name` is the one that the dashboard shows beside the equation of that name.
"""
