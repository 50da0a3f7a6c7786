import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from modelavg.threads import core_count, map_on_cores


def test_values_come_in_order_and_nested_calls_keep_to_their_thread():
    def nested(number):
        return number, set(map_on_cores(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}

    assert map_on_cores(nested, range(200)) == [(number, True) for number in range(200)]


def test_an_error_reaches_the_caller_and_no_more_items_begin():
    begun, failed = [], threading.Event()

    def fail_first(number):
        begun.append(number)
        if number == 0:
            raise ZeroDivisionError
        failed.wait(0.05)

    with pytest.raises(ZeroDivisionError):
        map_on_cores(fail_first, range(100 * core_count()))
    assert len(begun) < 10 * core_count()


def test_a_caller_does_not_wait_behind_another():
    holding, release = threading.Barrier(core_count() + 1), threading.Event()

    def hold(_):
        holding.wait(10)
        return release.wait(10)

    with ThreadPoolExecutor(1) as other:
        held = other.submit(map_on_cores, hold, range(core_count()))
        holding.wait(10)
        assert map_on_cores(abs, [-1, -2, -3]) == [1, 2, 3]
        release.set()
        assert all(held.result())
