"""Serialize request handlers to reduce GIL contention.

Concurrent handlers compete for the GIL, which delays all of them. Each request therefore waits
for the previous one, but only for about the duration of a typical request. A slower handler then
continues concurrently.
"""

import asyncio
from collections.abc import Callable
from weakref import WeakKeyDictionary

from starlette.concurrency import run_in_threadpool

LOCK_TIMEOUT_SECONDS = 0.03

_locks_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def run_serialized[T](handler: Callable[[], T]) -> T:
    """Run `handler` in a thread, and delay the next handler by at most LOCK_TIMEOUT_SECONDS."""
    async with _locks_by_loop.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        future = asyncio.ensure_future(run_in_threadpool(handler))
        await asyncio.wait([future], timeout=LOCK_TIMEOUT_SECONDS)
    return await future
