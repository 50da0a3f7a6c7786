import os
import sys
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import psutil
import pytest

from modelavg.isolation import read_apart


def crash(content):
    print(content, file=sys.stderr, flush=True)
    os.abort()


def prints_nowhere(_):
    return os.path.samestat(os.fstat(2), Path(os.devnull).stat())


def hoard(content):
    return len(bytearray(int(content)))


def test_many_readers_at_once_get_their_own_answers_and_leave_no_file_open():
    read_apart(len, b"")
    before, sizes = psutil.Process().num_fds(), range(0, 600_000, 20_000)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda size: read_apart(len, bytes(size)), sizes)) == list(sizes)
    assert psutil.Process().num_fds() <= before


def test_a_crash_is_reported_and_prints_nothing(capfd):
    with pytest.raises(BrokenProcessPool):
        read_apart(crash, b"private")
    assert "private" not in capfd.readouterr().err
    # Children inherit the fork server's standard error, which may be older than this test's capture.
    assert read_apart(prints_nowhere, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's memory")
def test_a_reader_gets_the_memory_that_it_is_allowed_and_no_more():
    assert read_apart(hoard, b"50000000", 100_000_000) == 50_000_000
    with pytest.raises(MemoryError):
        read_apart(hoard, b"300000000", 100_000_000)
