import multiprocessing
import os

import pytest

from device.errors import PalmlatchError
from trainer.parallel import on_all_cores


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


def test_results_keep_their_order_and_the_work_need_not_be_picklable():
    squares = [lambda n=n: n * n for n in range(100)]
    assert list(on_all_cores(lambda square: square(), squares, "")) == [n * n for n in range(100)]


def test_a_workers_error_reaches_the_caller_and_no_worker_stays():
    def work(item):
        if item == 40:
            raise PalmlatchError("item 40 is damaged")

    before = set(multiprocessing.active_children())
    with pytest.raises(PalmlatchError, match="item 40"):
        list(on_all_cores(work, range(100), ""))
    assert set(multiprocessing.active_children()) <= before
