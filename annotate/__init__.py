"""From a list of items to crowd labels and agreement tables."""

import lazy_loader

# The names in __init__.pyi are imported on first use: pandas and boto3 take seconds to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
