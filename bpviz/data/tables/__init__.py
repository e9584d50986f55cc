"""Users' tables, from bytes to a data set: `grid`, `layout`, `cells`, `table`, `plan`, then `encode`.

Only `options` and `api` can be imported without loading pandas.
"""
