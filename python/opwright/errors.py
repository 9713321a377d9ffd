"""What opwright raises."""


class Error(RuntimeError):
    """The base of the others."""


class InvalidArgumentError(Error, ValueError, TypeError):
    """A file, an array or an attribute is wrong, or an operator's host code refuses it."""


class UnsupportedError(Error, NotImplementedError):
    """The request is valid, but opwright lacks it."""


class KernelFaultError(Error):
    """A kernel crashed, deadlocked or broke a rule of the chip."""


class OutOfMemoryError(Error, MemoryError):
    """There is not enough device memory."""
