"""Whether this machine has a GPU for CulturalPangea, found without starting CUDA in the caller."""

import functools
import platform
import shutil
import subprocess
import sys
from pathlib import Path

PANGEA_BYTES = 19e9  # 15.9 GB of weights, and room for the 2,928 tokens of a large image

_PROBE = """
import torch
if torch.cuda.is_available():
    print(torch.cuda.get_device_properties(0).total_memory)
else:
    print(torch.mps.recommended_max_memory() if torch.backends.mps.is_available() else 0)
"""


@functools.cache
def gpu_fits_pangea() -> bool:
    return may_have_gpu() and gpu_bytes() >= PANGEA_BYTES


def may_have_gpu() -> bool:
    apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    drivers = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")
    return apple_silicon or bool(shutil.which("nvidia-smi")) or any(Path(node).exists() for node in drivers)


def gpu_bytes() -> int:
    # In a child, because a process that has started CUDA can no longer fork, and web servers do.
    try:
        probe = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, check=True, timeout=120)
        return int(probe.stdout.split()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return 0
