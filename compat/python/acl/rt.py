import signal
from ctypes import CDLL, CFUNCTYPE, byref, c_int, c_size_t, c_void_p

library = CDLL("libascendcl.so")


def _does_ctrl_c_raise() -> bool:
    return signal.getsignal(signal.SIGINT) is signal.default_int_handler


_CTRL_C_QUERY = CFUNCTYPE(c_int)(_does_ctrl_c_raise)
library.ow_stop_on_interrupt(_CTRL_C_QUERY)


def set_device(device: int) -> int:
    return int(library.aclrtSetDevice(device))


def reset_device(device: int) -> int:
    return int(library.aclrtResetDevice(device))


def synchronize_device() -> int:
    return int(library.aclrtSynchronizeDevice())


def create_stream() -> tuple[int, int]:
    stream = c_void_p()
    status = library.aclrtCreateStream(byref(stream))
    return stream.value or 0, status


def synchronize_stream(stream: int) -> int:
    return int(library.aclrtSynchronizeStream(c_void_p(stream)))


def destroy_stream(stream: int) -> int:
    return int(library.aclrtDestroyStream(c_void_p(stream)))


def malloc(size: int, policy: int = 0) -> tuple[int, int]:
    address = c_void_p()
    status = library.aclrtMalloc(byref(address), c_size_t(size), policy)
    return address.value or 0, status


def free(address: int) -> int:
    return int(library.aclrtFree(c_void_p(address)))


def memcpy(dst: int, capacity: int, src: int, size: int, kind: int) -> int:
    arguments = c_void_p(dst), c_size_t(capacity), c_void_p(src), c_size_t(size)
    return int(library.aclrtMemcpy(*arguments, kind))
