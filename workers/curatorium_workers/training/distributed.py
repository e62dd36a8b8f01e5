"""Several processes that learn as one, each on its own GPU, with a share of every batch.

They know nothing of the database. Each does as its pipe says and ends when that closes, so a killed
worker leaves none behind.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.evaluation.training.plans import Plan
from curatorium_workers.engines import hardware
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.engines.checkpoint import gist
from curatorium_workers.training.learner import Learner, Loss
from curatorium_workers.training.packing import Teaching

_TOO_LARGE = Message(
    "Training ran out of memory. Use LoRA, turn on 4-bit in the base's profile, or use a larger GPU."
)
_LOST = Message(
    "A training process stopped, perhaps for lack of memory. Resume to go on from the last checkpoint."
)


class DistributedLearner:
    """Has the methods of a Learner."""

    def __init__(self, pipes: Sequence[Connection]) -> None:
        self._pipes = pipes
        _reply(pipes)  # each says when it has loaded the model

    def learn(self, teachings: Sequence[Teaching], rate: float) -> Loss:
        return self._ask("learn", [(share, rate) for share in self._shares(teachings)])

    def measure(self, teachings: Sequence[Teaching]) -> Loss:
        return self._ask("measure", [(share,) for share in self._shares(teachings)])

    def save(self, path: Path, step: int) -> None:
        self._ask("save", [(path, step)])

    def resume(self, path: Path) -> int:
        return self._ask("resume", [(path,)] * len(self._pipes))

    def _shares(self, teachings: Sequence[Teaching]) -> list[Sequence[Teaching]]:
        return [teachings[rank :: len(self._pipes)] for rank in range(len(self._pipes))]

    def _ask(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> Any:
        pipes = self._pipes[: len(arguments)]
        for pipe, given in zip(pipes, arguments, strict=True):
            with suppress(BrokenPipeError):  # waiting for its reply tells of that
                pipe.send((method, given))
        return _reply(pipes)


def _reply(pipes: Sequence[Any]) -> Any:
    """All give the same. They are heard as they speak, since one that fails leaves the others waiting."""
    waiting, reply = list(pipes), None
    while waiting:
        pipe: Any = wait(waiting)[0]
        waiting.remove(pipe)
        try:
            reply = pipe.recv()
        except (EOFError, ConnectionError):
            raise Refused(_LOST) from None
        if isinstance(reply, Refused):
            raise reply
    return reply


@contextmanager
def learning(spec: EngineSpec, plan: Plan, encodings: Path) -> Iterator[Learner | DistributedLearner]:
    try:
        if plan.processes == 1:
            yield Learner(spec, plan, encodings)
        else:
            with _distributed(spec, plan, encodings) as learner:
                yield learner
    except Exception as error:
        if hardware.is_out_of_memory(error):
            raise Refused(_TOO_LARGE) from None
        raise


@contextmanager
def _distributed(spec: EngineSpec, plan: Plan, encodings: Path) -> Iterator[DistributedLearner]:
    kind = hardware.choose_device(spec.device).type
    devices = {"cuda": torch.cuda.device_count(), "cpu": os.cpu_count() or 1}.get(kind, 1)
    if plan.processes > devices:
        raise Refused(
            Message(
                "%(processes)s processes need a device each, and this worker has %(devices)s (%(kind)s).",
                processes=plan.processes,
                devices=devices,
                kind=kind,
            )
        )
    spawning, pipes, processes = multiprocessing.get_context("spawn"), [], []
    with tempfile.TemporaryDirectory() as meeting:
        try:
            for rank in range(plan.processes):
                ours, theirs = spawning.Pipe()
                own = replace(spec, device=f"cuda:{rank}" if kind == "cuda" else kind)
                process = spawning.Process(target=_serve, args=(theirs, rank, meeting, own, plan, encodings))
                process.start()
                theirs.close()
                pipes.append(ours)
                processes.append(process)
            yield DistributedLearner(pipes)
        finally:
            for process in processes:
                process.kill()
                process.join()


def _serve(pipe: Connection, rank: int, meeting: str, spec: EngineSpec, plan: Plan, encodings: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    try:
        accelerator = _join(rank, plan.processes, meeting, on_cpu=spec.device == "cpu")
        learner = Learner(spec, plan, encodings, lambda own: accelerator.reduce(own, "sum"))
        pipe.send(None)
        while True:
            method, arguments = pipe.recv()
            pipe.send(getattr(learner, method)(*arguments))
    except Exception as error:
        said = (
            str(error)
            if isinstance(error, Refused)
            else Message("Training process %(rank)s failed: %(error)s.", rank=rank, error=gist(error))
        )
        with suppress(OSError):
            pipe.send(Refused(_TOO_LARGE if hardware.is_out_of_memory(error) else said))


def _join(rank: int, count: int, meeting: str, on_cpu: bool) -> Accelerator:
    """They meet through a file and talk over loopback, so no port is open to other machines."""
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    os.environ.update(
        RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(count), LOCAL_WORLD_SIZE=str(count)
    )
    os.environ.update(MASTER_ADDR="127.0.0.1", GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    torch.distributed.init_process_group(
        "gloo" if on_cpu else "nccl", Path(meeting, "store").as_uri(), rank=rank, world_size=count
    )
    accelerator = Accelerator(cpu=on_cpu)
    if accelerator.num_processes != count:  # each would then learn from its own share alone
        raise Refused(
            Message(
                "Accelerate found %(found)s of the %(count)s training processes.",
                found=accelerator.num_processes,
                count=count,
            )
        )
    return accelerator
