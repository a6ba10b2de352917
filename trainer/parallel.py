"""Mapping work over every core.

Workers are forked, so they inherit the work and its items: a loaded network cannot be sent to
another process. Only indices and results travel.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from trainer.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

LEAST_ITEMS_PER_WORKER = 16  # fewer do not repay a fork
MOST_ITEMS_PER_TASK = 16  # what Ctrl-C waits for

_inherited: Callable[[int], Any]


def on_all_cores(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> Iterator[Result]:
    """Like `map`, with a progress bar. Changes that `work` makes to objects may be lost."""
    if multiprocessing.parent_process():  # within a worker, the cores are busy and a bar is drawn
        yield from map(work, items)
        return
    # Once glibc has freed a block this large, it reuses smaller ones instead of asking the kernel
    # for fresh pages each time. That took up to a sixth of an evaluation's time.
    np.empty(30_000_000, np.uint8)
    # macOS's system libraries do not survive a fork.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers = min(cores, len(items) // LEAST_ITEMS_PER_WORKER)
    if workers < 2:
        yield from map(work, progress(items, doing))
        return
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # a child would wait for ever on threads that it does not inherit
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), _start, (lambda i: work(items[i]),)
    )
    try:
        with threadpool_limits(1):
            batch = min(MOST_ITEMS_PER_TASK, len(items) // (8 * workers))
            results = pool.map(_run, range(len(items)), chunksize=batch)
            yield from progress(results, doing, len(items))
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)


def _start(work: Callable[[int], Any]) -> None:
    global _inherited
    _inherited = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C, once
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    return _inherited(index)
