"""What opwright raises."""


class Error(RuntimeError):
    """The base of the others. `exit_code` is the status that the command line ends with."""

    exit_code = 2


class InvalidArgumentError(Error, ValueError, TypeError):
    """A file, an array or an attribute is wrong, or an operator's host code refuses it."""


class UnsupportedError(Error, NotImplementedError):
    """The request is valid, but opwright lacks it."""

    exit_code = 4


class KernelFaultError(Error):
    """A kernel crashed, deadlocked or broke a rule of the chip, or a module failed to verify."""

    exit_code = 1


class OutOfMemoryError(Error, MemoryError):
    """There is not enough device memory."""
