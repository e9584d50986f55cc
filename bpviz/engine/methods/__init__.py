"""The ways to lower the cost, one to a file. `base.py` says what a method is; every file here is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
