"""The team's figures, as the command and the API give them."""

from dataclasses import asdict
from typing import Any

from curatorium.core.statistics import Estimate
from curatorium.review.team.report import Agreement, Report
from curatorium.review.team.tally import Figures


def as_json(report: Report) -> dict[str, Any]:
    people = [
        {"name": person.user.username, **_figures(person.figures)}
        | {"languages": [asdict(part) | _figures(figures) for part, figures in person.parts]}
        for person in report.people
    ]
    languages = [asdict(part) | _agreement(one) for part, one in report.parts]
    agreement = report.agreement and _agreement(report.agreement) | {"languages": languages}
    return {"people": people, "ranked_by": report.ranked_by, "agreement": agreement}


def _estimate(figure: Estimate) -> dict[str, Any]:
    ends = {"low": figure.low, "high": figure.high} if figure.n else {"low": None, "high": None}
    return {"value": figure.value, **ends, "n": figure.n}


def _figures(figures: Figures) -> dict[str, Any]:
    return {name: _estimate(one) if isinstance(one, Estimate) else one for name, one in vars(figures).items()}


def _agreement(one: Agreement) -> dict[str, Any]:
    return _estimate(one.share) | {"alpha": one.alpha}
