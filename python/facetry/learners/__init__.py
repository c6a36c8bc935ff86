"""Learning a rule by queries: one loop, and the engines that plug into it."""

import lazy_loader

# The stub beside this file lists the names. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
