"""How large a case this host can take."""

import contextlib
import os
import re
from pathlib import Path

# Goldens work in wider types and keep their temporaries, so a case needs many times the bytes of its tensors.
_HEADROOM = 16
_ASSUMED_BYTES = 8 << 30


def default_max_bytes() -> int:
    limits = []
    with contextlib.suppress(OSError, ValueError, AttributeError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with contextlib.suppress(OSError):
        limits += [int(kib) << 10 for kib in re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())]
    with contextlib.suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits, default=_ASSUMED_BYTES) // _HEADROOM
