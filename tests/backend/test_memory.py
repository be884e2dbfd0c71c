import platform

import psutil
import pytest

from sidecue_backend.stream import memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc needs it")
def test_memory_freed_between_live_blocks_goes_back_to_the_system():
    blocks = [b"x" * (60_000 + n % 2) for n in range(2000)]
    del blocks[100:-100]
    held = psutil.Process().memory_info().rss
    memory.give_back()
    assert psutil.Process().memory_info().rss < held - 50_000_000
