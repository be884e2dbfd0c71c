"""Supervises the tasks that live as long as a socket or a session."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """The jobs run beside the block, and stop with it. The first fault in any of them stops all.

    That fault is raised as itself, and not in a group.
    """
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            yield
            for task in tasks:
                task.cancel()
    except BaseExceptionGroup as faults:
        first = faults.exceptions[0]
        raise first from first.__cause__
