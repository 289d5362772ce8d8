import asyncio
from contextlib import AsyncExitStack

import pytest

from evenblur.api.capacity import Capacity, Reservation
from evenblur.errors import BusyError
from evenblur.settings import MIB, Settings


def test_sequences_leave_half_of_the_memory_to_single_pictures():
    async def crowd():
        capacity = Capacity(Settings())
        async with AsyncExitStack() as resources:
            videos = [Reservation(capacity, resources, sequence=True) for _ in range(8)]
            asked = [asyncio.create_task(video.raise_to(200 * MIB)) for video in videos]
            await asyncio.sleep(0)
            await Reservation(capacity, resources, sequence=False).raise_to(800 * MIB)
            assert [video.amount // MIB for video in videos] == [200] * 4 + [0] * 4
            with pytest.raises(BusyError):
                await videos[0].raise_to(400 * MIB)
            for task in asked:
                task.cancel()
        assert capacity.memory.used == capacity.sequence_memory.used == 0

    asyncio.run(crowd())
