"""Chooses the device and number format, and recognises running out of memory on each."""

import gc
import platform

import torch

from curatorium.core.translation import Message
from curatorium_workers.engines.base import EngineUnavailable

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def choose_device(name: str) -> torch.device:
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name in ("", "auto"):
        return torch.device(next(kind for kind, count in counts.items() if count))
    kind, _, index = name.partition(":")
    if kind not in counts or (index and not index.isdecimal()):
        raise EngineUnavailable(
            Message("“%(name)s” is not a device. Use auto, cpu, mps, cuda or cuda:N.", name=name)
        )
    if int(index or 0) >= counts[kind]:
        raise EngineUnavailable(
            Message(
                "PyTorch %(version)s finds no device “%(name)s” here. Set the device to auto, or "
                "install the build of PyTorch for your GPU.",
                version=torch.__version__,
                name=name,
            )
        )
    return torch.device(name)


def tune_for(device: torch.device) -> None:
    if device.type == "cuda":
        # cuDNN's attention plans afresh for each new length, and nearly every length here is new.
        torch.backends.cuda.enable_cudnn_sdp(False)
        torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions would keep only 10 bits


def choose_dtype(name: str, device: torch.device, stored: str | None) -> torch.dtype:
    """`stored` is the format that the checkpoint says its weights have."""
    if name in _DTYPES:
        return _DTYPES[name]
    if name not in ("", "auto", "checkpoint"):
        raise EngineUnavailable(
            Message(
                "“%(name)s” is not a dtype. Use auto, checkpoint, %(known)s.",
                name=name,
                known=", ".join(_DTYPES),
            )
        )
    if name == "checkpoint" and stored in (None, "float32"):
        return torch.float32
    if _has_bfloat16(device):
        return torch.bfloat16
    return torch.float32 if device.type == "cpu" else torch.float16


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, it is several times slower than the alternative."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    if platform.machine() == "aarch64":
        return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception class for it.
    words = ("out of memory", "can't allocate memory", "not enough memory", "invalid buffer size")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError) and any(phrase in str(error).lower() for phrase in words)
    )


def release_memory(device: torch.device) -> None:
    gc.collect()
    if device.type != "cpu":
        getattr(torch, device.type).empty_cache()
