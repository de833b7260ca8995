"""Dynamic link graph matching, and the recognizer that chains all stages."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
