"""The training methods, one in each file. `base.py` defines what a method is.

Every file here is imported, which registers its methods in `METHODS`.
"""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
