"""A pytest plug-in that holds cleaning up to the time limit too.

pytest-timeout rings once, and not at all after a failure. A `with Popen(...)` or a fixture that
then waits for its stuck process would wait for ever.
"""

import signal

import pytest

_SETTINGS = pytest.StashKey()


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_timeout_set_timer(item, settings):
    item.stash[_SETTINGS] = settings
    is_set = yield
    if settings.method == "signal" and signal.getitimer(signal.ITIMER_REAL)[0]:
        signal.setitimer(signal.ITIMER_REAL, settings.timeout, settings.timeout)
    return is_set


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    if settings := item.stash.get(_SETTINGS, None):
        item.config.hook.pytest_timeout_cancel_timer(item=item)
        item.config.hook.pytest_timeout_set_timer(item=item, settings=settings)
