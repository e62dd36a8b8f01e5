"""Fit a judge model's thresholds, and with --ship write them to the package."""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from statistics import fmean

from curatorium.judging import calibration
from curatorium.judging.calibration import Thresholds, calibration_cases, shipped_thresholds
from curatorium.judging.cases import Case, Ruling
from curatorium.judging.rules import settle
from curatorium_workers.engines import open_engine
from curatorium_workers.engines.base import Engine, EngineSpec, EngineUnavailable, Reply, Request
from curatorium_workers.ensemble import READER, WEIGHTS, Ensemble, ensemble_for, open_reader, without_reader
from curatorium_workers.judge import Failure, ask_model, calibrate, fit_ensemble

DEFAULT_JUDGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_REQUESTS_PER_SAVE = 70
_FOLDS = 10


class RememberingEngine:
    """Asks each question once. With a file, a bench that was stopped goes on where it left off."""

    def __init__(
        self, spec: EngineSpec, file: Path | None, opener: Callable[[EngineSpec], Engine] = open_engine
    ) -> None:
        self._spec, self._file, self._open = spec, file, opener
        self._known = json.loads(file.read_text(encoding="utf-8")) if file and file.exists() else {}

    @cached_property
    def _engine(self) -> Engine:
        return self._open(self._spec)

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


def _reader_or_exit(_: EngineSpec) -> Engine:
    """The judge would go on without it, and the figures would not be those of the default."""
    try:
        return open_reader()
    except EngineUnavailable as error:
        raise SystemExit(str(error)) from error


def remembering_reader(options: argparse.Namespace) -> Engine:
    return RememberingEngine(
        READER, options.cache and options.cache.with_suffix(".reader.json"), _reader_or_exit
    )


def thresholds_for(model: str, engine: Engine) -> dict[str, Thresholds]:
    return shipped_thresholds(model) or calibrate(engine)


def labels_of(rulings: Sequence[Ruling | Failure]) -> list[str]:
    return [ruling.label.value if isinstance(ruling, Ruling) else "failed" for ruling in rulings]


def outcomes_of(labels: Sequence[str], truths: Sequence[str]) -> Counter[str]:
    return Counter(
        "agree" if label == truth else "unsure" if label == "unsure" else "disagree"
        for label, truth in zip(labels, truths, strict=True)
    )


def cross_validate(engine: Engine, reader: Engine | None) -> Counter[str]:
    """Outcomes on what the rules leave, names aside. No case is judged by a fit that saw its reference."""
    left = [
        (case, label) for case, label in calibration_cases() if case.field != "creator" and not settle(case)
    ]
    references = [*dict.fromkeys(case.references for case, _ in left)]
    outcomes = Counter[str]()
    for fold in range(_FOLDS):
        held = set(references[fold::_FOLDS])
        rest = [(case, label) for case, label in left if case.references not in held]
        ensemble = Ensemble(fit_ensemble(engine, reader, rest), lambda: reader) if reader else None
        cases, truths = zip(*(one for one in left if one[0].references in held), strict=True)
        outcomes += outcomes_of(
            labels_of(ask_model(cases, engine, calibrate(engine, ensemble, rest), ensemble)), truths
        )
    return outcomes


def as_stored(fitted: dict[str, Thresholds]) -> dict[str, dict[str, float]]:
    return {kind: asdict(pair) for kind, pair in sorted(fitted.items())}


def ship(path: Path, model: str, fitted: object) -> None:
    models = json.loads(path.read_text(encoding="utf-8")) | {model: fitted}
    path.write_text(json.dumps(models, indent=2) + "\n", encoding="utf-8")


def compare_dtypes(
    cases: Sequence[Case], engines: Sequence[Engine], fitted: dict[str, Thresholds], ensemble: Ensemble | None
) -> None:
    pairs = list(zip(*(ask_model(cases, engine, fitted, ensemble) for engine in engines), strict=True))
    changes = Counter(" to ".join(both) for both in map(labels_of, pairs) if both[0] != both[1])
    margins = ([r.margin for r in pair if isinstance(r, Ruling) and r.margin is not None] for pair in pairs)
    shifts = [both[1] - both[0] for both in margins if both]
    print(f"In the other dtype, of {len(cases)} verdicts these change: {dict(changes)}")
    print(f"Margins shift by {fmean(shifts):+.3f} on average, and by {max(map(abs, shifts)):.3f} at most")


def main() -> None:
    parser = judge_options(__doc__)
    parser.add_argument("--ship", action="store_true")
    parser.add_argument("--against", metavar="DTYPE", help="repeat a fifth of the cases in another dtype")
    parser.add_argument(
        "--join", action="store_true", help="join the reader to a model that ships without it"
    )
    options = parser.parse_args()
    engine, reader = open_judge(options), remembering_reader(options)
    joined = options.join or ensemble_for(options.model, open_reader)
    ensemble = Ensemble(fit_ensemble(engine, reader), lambda: reader) if joined else None
    fitted = calibrate(engine, ensemble)
    print(json.dumps(as_stored(fitted), indent=2))

    print(f"Cross-validated, the model alone: {dict(cross_validate(engine, None))}")
    if ensemble:
        print(f"Cross-validated, with the reader: {dict(cross_validate(engine, reader))}")
    if options.against:
        other = open_judge(argparse.Namespace(**vars(options) | {"dtype": options.against}))
        compare_dtypes(
            [case for case, _ in calibration_cases() if not settle(case)][::5],
            [engine, other],
            fitted,
            ensemble,
        )
    if options.ship:
        thresholds = Path(calibration.__file__).with_name("thresholds.json")
        ship(thresholds, options.model, as_stored(fitted))
        if ensemble:
            ship(thresholds, without_reader(options.model), as_stored(calibrate(engine)))
            ship(WEIGHTS, options.model, ensemble.weights)


if __name__ == "__main__":
    main()
