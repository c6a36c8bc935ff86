"""Tests of how complicated a yes/no function is, from far fewer labels than learning it takes."""

import lazy_loader

# The stub beside this file lists the names. Each is loaded when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
