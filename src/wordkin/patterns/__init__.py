"""Character n-grams: counting them, choosing some as patterns, and matching those.

The public names are listed in ``__init__.pyi``; each loads on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
