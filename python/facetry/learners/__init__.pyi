from . import composition

__all__ = ["composition"]
