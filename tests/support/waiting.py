"""Waiting for a condition instead of for a time."""

import time


def wait_for(condition, timeout=30, what=None, interval=0.05):
    """Return the first truthy value of `condition()`. A failed assertion in it counts as not yet."""
    __tracebackhide__ = True
    began = time.monotonic()
    while True:
        try:
            if last := condition():
                return last
        except AssertionError as failure:
            last = failure
        if (waited := time.monotonic() - began) > timeout:
            raise AssertionError(f"waited {timeout} s for {what or condition.__name__}; last result: {last!r}")
        # A long wait looks less often, since looking takes CPU from what it waits for.
        time.sleep(max(interval, min(waited / 10, 0.3)))
