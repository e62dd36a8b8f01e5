"""Fit a judge model's thresholds, and with --ship write them to the package."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from statistics import fmean

from curatorium.judging import calibration
from curatorium.judging.calibration import Thresholds, calibration_cases, shipped_thresholds
from curatorium.judging.cases import Case, Ruling
from curatorium.judging.rules import settle
from curatorium_workers.engines import open_engine
from curatorium_workers.engines.base import Engine, EngineSpec, Reply, Request
from curatorium_workers.judge import Failure, ask_model, calibrate, judge_cases

DEFAULT_JUDGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_REQUESTS_PER_SAVE = 70


class RememberingEngine:
    """Asks each question once. With a file, a bench that was stopped goes on where it left off."""

    def __init__(self, spec: EngineSpec, file: Path | None) -> None:
        self._spec, self._file = spec, file
        self._known = json.loads(file.read_text(encoding="utf-8")) if file and file.exists() else {}

    @cached_property
    def _engine(self) -> Engine:
        return open_engine(self._spec)

    @property
    def revision(self) -> str:
        return self._engine.revision

    def _key(self, request: Request) -> str:
        return "\n".join([self._spec.model, self._spec.dtype, request.system, request.prompt])

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        new = [request for request in requests if self._key(request) not in self._known]
        for start in range(0, len(new), _REQUESTS_PER_SAVE):
            batch = new[start : start + _REQUESTS_PER_SAVE]
            for request, reply in zip(batch, self._engine.answer(batch), strict=True):
                if reply.error:
                    raise SystemExit(f"The judge model failed: {reply.error}")
                self._known[self._key(request)] = reply.choice_logprobs
            if self._file:
                self._file.write_text(json.dumps(self._known), encoding="utf-8")
        return [Reply(choice_logprobs=self._known[self._key(request)]) for request in requests]


def judge_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--model", default=DEFAULT_JUDGE)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--base-url", default="", help="an OpenAI-compatible server")
    parser.add_argument("--cache", type=Path, help="a file in which to keep the model's replies")
    return parser


def open_judge(options: argparse.Namespace) -> Engine:
    spec = EngineSpec(options.model, dtype=options.dtype, base_url=options.base_url)
    return RememberingEngine(spec, options.cache)


def thresholds_for(model: str, engine: Engine) -> dict[str, Thresholds]:
    return shipped_thresholds(model) or calibrate(engine)


def labels_of(rulings: Sequence[Ruling | Failure]) -> list[str]:
    return [ruling.label.value if isinstance(ruling, Ruling) else "failed" for ruling in rulings]


def compare_dtypes(cases: Sequence[Case], one: Engine, other: Engine, fitted: dict[str, Thresholds]) -> None:
    pairs = list(zip(ask_model(cases, one, fitted), ask_model(cases, other, fitted), strict=True))
    changes = Counter(" to ".join(both) for both in map(labels_of, pairs) if both[0] != both[1])
    margins = ([r.margin for r in pair if isinstance(r, Ruling) and r.margin is not None] for pair in pairs)
    shifts = [both[1] - both[0] for both in margins if both]
    print(f"In the other dtype, of {len(cases)} verdicts these change: {dict(changes)}")
    print(f"Margins shift by {fmean(shifts):+.3f} on average, and by {max(map(abs, shifts)):.3f} at most")


def main() -> None:
    parser = judge_options(__doc__)
    parser.add_argument("--ship", action="store_true")
    parser.add_argument("--against", metavar="DTYPE", help="repeat a fifth of the cases in another dtype")
    options = parser.parse_args()
    engine = open_judge(options)
    fitted = calibrate(engine)
    stored = {kind: asdict(pair) for kind, pair in sorted(fitted.items())}
    print(json.dumps(stored, indent=2))

    cases, truths = zip(*calibration_cases(), strict=True)
    labels = labels_of(judge_cases(cases, lambda: engine, fitted))
    outcomes = Counter(
        "agree" if label == truth else "unsure" if label == "unsure" else "disagree"
        for label, truth in zip(labels, truths, strict=True)
    )
    print(f"On the {len(cases)} cases that they were fitted to: {dict(outcomes)}")
    if options.against:
        other = open_judge(argparse.Namespace(**vars(options) | {"dtype": options.against}))
        compare_dtypes([case for case in cases if not settle(case)][::5], engine, other, fitted)
    if options.ship:
        path = Path(calibration.__file__).with_name("thresholds.json")
        models = json.loads(path.read_text(encoding="utf-8")) | {options.model: stored}
        path.write_text(json.dumps(models, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
