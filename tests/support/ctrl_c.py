"""For scripts that run in a process of their own."""

import signal
import sys
import threading
import time

signal.signal(signal.SIGINT, signal.default_int_handler)
# Another thread then runs only while this one is in a call that has released the GIL.
sys.setswitchinterval(1000)


def pressed_during(call, *arguments):
    """Presses Ctrl-C until the call ends. Returns what it raised, or else its result."""
    calls = []

    def press():
        while calls != [call, call]:
            if calls:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.05)

    threading.Thread(target=press).start()
    try:
        calls += [call]
        return call(*arguments)
    except BaseException as error:
        return error
    finally:
        calls += [call]


def assert_stops(call, *arguments):
    outcome = pressed_during(call, *arguments)
    assert isinstance(outcome, KeyboardInterrupt), repr(outcome)
