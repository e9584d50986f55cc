"""The maths, in Han & Kamber's symbols. `backprop.py` is the whole algorithm; `methods/` has a file for each method.

A line that ends in `# eq: name` is the code that the dashboard shows beside the equation of that name.
"""
