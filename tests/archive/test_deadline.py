import io
import threading
from types import SimpleNamespace

import pytest

from evenblur.archive import deadline
from evenblur.archive.deadline import Deadline, OverdueError


def test_reading_a_file_puts_the_deadline_off(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    now = 0
    monkeypatch.setattr(deadline, "time", clock)
    limit = Deadline(300)

    def read_slowly():
        nonlocal now
        file = deadline.watched(io.BytesIO(bytes(10)))
        while file.read(1):
            now += 200
            assert now < limit.end
        return now

    assert limit.run(read_slowly) == 2000


def test_a_task_that_was_left_behind_ends_at_its_next_read():
    released, ended = threading.Event(), threading.Event()

    def hang():
        released.wait()
        with pytest.raises(OverdueError):
            deadline.watched(io.BytesIO()).read()
        ended.set()

    with pytest.raises(OverdueError):
        Deadline(0.01).run(hang)
    released.set()
    assert ended.wait(60)
