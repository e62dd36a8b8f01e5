"""The engine that runs a model in this process: it forms batches, and keeps failures to their requests."""

import logging
import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch

from curatorium.core.errors import Refused
from curatorium.core.pictures import open_picture
from curatorium.core.translation import Message
from curatorium_workers.engines import hardware
from curatorium_workers.engines.base import LONGEST_SIDE, Reply, Request
from curatorium_workers.engines.chat import Chat, Prompt
from curatorium_workers.engines.checking import check
from curatorium_workers.engines.checkpoint import gist
from curatorium_workers.engines.loading import LoadedModel
from curatorium_workers.engines.one_by_one import OneByOneRunner
from curatorium_workers.engines.packed import PackedRunner, can_pack
from curatorium_workers.engines.prefix_tree import shared_length
from curatorium_workers.engines.runner import Job, PreparedImage, Runner

_IMAGES_AHEAD = 8
_REGROWTH = 1.05  # of the batch, each call: the memory that ran out may have been taken only for a while
_TOO_LARGE = Reply(
    error=Message("Out of memory, even for this request alone. Turn on 4-bit, or use a smaller model.")
)

_Paths = tuple[Path, ...]  # the images of one request

logger = logging.getLogger(__name__)


class LocalEngine:
    def __init__(self, loaded: LoadedModel) -> None:
        self.loaded = loaded
        self._chat = Chat(loaded)
        kind = PackedRunner if can_pack(loaded.model.config) else OneByOneRunner
        self.runner: Runner = kind(loaded, self._chat)
        self._batch_share = 1.0  # of the runner's batch that fits in memory
        self._turn = threading.Lock()

    @property
    def revision(self) -> str:
        return self.loaded.revision

    @property
    def weight_count(self) -> int:
        return self.loaded.model.num_parameters()

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        replies: dict[Request, Reply] = {}
        with self._turn, torch.inference_mode():
            self._batch_share = min(1.0, self._batch_share * _REGROWTH)
            batch: list[Job] = []
            tokens = 0
            for job in self._jobs(self._prompts(requests, replies), replies):
                previous = batch[-1] if batch else None
                tokens += _cost(job, previous)
                room = self._batch_share * self.runner.batch_tokens
                # A batch runs over rather than part an object's prompts, whose views would be read twice.
                if batch and tokens > (2 * room if _shows_same(job, previous) else room):
                    self._run(batch, replies)
                    batch, tokens = [], _cost(job, None)
                batch.append(job)
            if batch:
                self._run(batch, replies)
        return [replies[request] for request in requests]

    def _prompts(
        self, requests: Sequence[Request], replies: dict[Request, Reply]
    ) -> dict[_Paths, list[Prompt]]:
        by_image = defaultdict(list)
        for request in dict.fromkeys(requests):
            try:
                fitted = self._chat.fitted(request)
                by_image[fitted.images].append(replace(self._chat.prompt(fitted), request=request))
            except Exception as error:  # a model's chat template may raise anything
                replies[request] = _failure(error)
        return by_image

    def _jobs(self, by_image: dict[_Paths, list[Prompt]], replies: dict[Request, Reply]) -> Iterator[Job]:
        """Those of the same images together, and texts that begin alike together."""
        for prompt in sorted(by_image.pop((), []), key=lambda prompt: prompt.ids):
            yield Job(prompt, ())
        for paths, prepared in self._prepare_ahead(list(by_image)):
            faults = (
                Message("The image %(name)s could not be used: %(error)s", name=path.name, error=gist(error))
                for path, one in zip(paths, prepared, strict=True)
                if (error := one.exception())
            )
            if fault := next(faults, ""):
                replies.update((prompt.request, Reply(error=fault)) for prompt in by_image[paths])
                continue
            images = tuple(one.result() for one in prepared)
            # Now, while the next is being prepared. Should it fail, its batch tries again and says why.
            with suppress(Exception):
                for image in images:
                    self.runner.take_in(image)
            yield from (Job(prompt, images) for prompt in by_image[paths])

    def _prepare_ahead(
        self, groups: Sequence[_Paths]
    ) -> Iterator[tuple[_Paths, list[Future[PreparedImage]]]]:
        def prepare(path: Path) -> PreparedImage:
            return self.runner.prepare(open_picture(path, LONGEST_SIDE).pixels)

        waiting: deque[tuple[_Paths, list[Future[PreparedImage]]]] = deque()
        with ThreadPoolExecutor(1, "prepare-images") as thread:
            for paths in groups:
                waiting.append((paths, [thread.submit(prepare, path) for path in paths]))
                while sum(len(one) for one, _ in waiting) > _IMAGES_AHEAD:
                    yield waiting.popleft()
            while waiting:
                yield waiting.popleft()

    def _run(self, batch: Sequence[Job], replies: dict[Request, Reply]) -> None:
        """A batch that fails is halved, until it fits or the request at fault stands alone."""
        check()
        requests = [job.prompt.request for job in batch]
        try:
            replies.update(zip(requests, self.runner.run(batch), strict=True))
            return
        except Exception as error:
            out_of_memory = hardware.is_out_of_memory(error)
            if len(batch) == 1:
                replies[requests[0]] = _failure(error)
        # Out here, the traceback no longer holds the failed batch's tensors.
        if out_of_memory:
            hardware.release_memory(self.loaded.model.device)
        if len(batch) == 1:
            return
        self._run(batch[: len(batch) // 2], replies)
        self._run(batch[len(batch) // 2 :], replies)
        # If a request did not fit even alone, the size of the batch was not the trouble.
        if out_of_memory and all(replies[request] is not _TOO_LARGE for request in requests):
            tokens = sum(map(_cost, batch, [None, *batch]))
            self._batch_share = min(self._batch_share, tokens / 2 / self.runner.batch_tokens)


def _cost(job: Job, previous: Job | None) -> int:
    """At most how many tokens a job adds to a batch."""
    prompt = job.prompt
    own = len(prompt.ids) + (sum(map(len, prompt.choice_ids)) or prompt.request.max_tokens)
    if previous and _shows_same(job, previous):
        return own - shared_length(prompt.ids, previous.prompt.ids)
    return own + sum(len(one.ids) for one in job.images)


def _shows_same(job: Job, previous: Job | None) -> bool:
    return bool(job.images and previous and previous.images is job.images)


def _failure(error: Exception) -> Reply:
    if isinstance(error, Refused):
        return Reply(error=str(error))
    if hardware.is_out_of_memory(error):
        return _TOO_LARGE
    logger.error("A request failed in the model", exc_info=error)
    return Reply(
        error=Message(
            "The model failed on this request: %(kind)s: %(error)s",
            kind=type(error).__name__,
            error=gist(error),
        )
    )
