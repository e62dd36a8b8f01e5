"""A trial's stored report, arranged for a page or a terminal."""

from dataclasses import dataclass
from typing import Any

from curatorium.core.charts import LineChart, Series
from curatorium.core.statistics import Share
from curatorium.core.translation import Message, language_name, number
from curatorium.learning.lessons.sandbox.learner import SETTINGS


@dataclass(frozen=True)
class Findings:
    """One language's. Each list follows the order of SETTINGS."""

    stored: dict[str, Any]

    @property
    def code(self) -> str:
        return self.stored["language"]

    @property
    def name(self) -> str:
        return language_name(self.code)

    @property
    def settings(self) -> list[dict[str, Any]]:
        return [{"label": one.label, **self.stored["settings"][name]} for name, one in SETTINGS.items()]

    def final(self, measure: str) -> list[Share]:
        return [Share(*one[measure][-1]) for one in self.settings]

    @property
    def outcomes(self) -> list[tuple[Share, str]]:
        """The last fit on unseen objects, and how it has changed."""
        return [
            (share, _points(one["rise"]))
            for share, one in zip(self.final("unseen"), self.settings, strict=True)
        ]

    @property
    def charts(self) -> list[LineChart]:
        return [
            self._chart(Message("First offers, in each episode"), "in_episode", Message("Episode"), 1),
            self._chart(Message("Unseen objects"), "unseen", Message("Episodes so far"), 0),
            self._chart(Message("Unseen types of object"), "unseen_types", Message("Episodes so far"), 0),
        ]

    @property
    def by_norm(self) -> list[tuple[dict[str, Any], list[Share]]]:
        return [
            (norm, [Share(*one["by_norm"].get(norm["name"], (0, 0))) for one in self.settings])
            for norm in self.stored["norms"]
        ]

    @property
    def facts_right(self) -> list[Share]:
        return [Share(*one["facts_right"]) for one in self.settings]

    def _chart(self, title: str, measure: str, step_name: str, first: int) -> LineChart:
        series = [Series(one["label"], [Share(*count) for count in one[measure]]) for one in self.settings]
        return LineChart(
            Message("%(language)s: %(chart)s", language=self.name, chart=title.lower()),
            step_name,
            range(first, first + len(series[0].shares)),
            series,
        )


def findings_of(report: dict[str, Any]) -> list[Findings]:
    return [Findings(one) for one in report["languages"]]


def as_text(report: dict[str, Any]) -> str:
    lines = [
        "{model} and {encoder}: {taught} objects taught in {episodes} episodes. {unseen} unseen, "
        "{of_unseen_types} of them of unseen types. {left_out} left out.".format(**report),
        "Shares of values that keep every norm, with 95% intervals.",
    ]
    for found in findings_of(report):
        curves = {
            f"{label}, by episode (%)": [
                " ".join(_percent(*count) for count in one[measure]) for one in found.settings
            ]
            for label, measure in (("First offers", "in_episode"), ("Unseen objects", "unseen"))
        }
        rows = {
            found.name: [one.label for one in SETTINGS.values()],
            **curves,
            "Unseen objects, at the end": list(map(_shown, found.final("unseen"))),
            "Rise": [rise for _, rise in found.outcomes],
            "Unseen types, at the end": list(map(_shown, found.final("unseen_types"))),
            "Facts right, at the end": list(map(_shown, found.facts_right)),
        }
        lines += [
            "",
            *(f"{name:32}" + " ".join(f"{cell:27}" for cell in row).rstrip() for name, row in rows.items()),
        ]
        for norm, shares in found.by_norm:
            counts = " ".join(f"{f'{share.hits} of {share.n}':27}" for share in shares)
            lines.append(f"{'Norm':32}{counts}{norm['name']}{' (beyond a lesson)' * norm['beyond']}")
        lines.append("Lessons, with both: " + ("; ".join(found.settings[-1]["lessons"]) or "none"))
    return "\n".join(lines)


def _percent(hits: int, n: int) -> str:
    return f"{100 * hits / n:.0f}" if n else "–"


def _shown(share: Share) -> str:
    low, high = share.interval
    return (
        f"{share.value:.0%} ({100 * low:.0f}–{100 * high:.0f}), n = {share.n}" if share.n else "none to score"
    )


def _points(rise: list[float] | None) -> str:
    if rise is None or not any(rise):
        return Message("no change")
    change, low, high = (number(100 * one, signed=True) for one in rise)
    return Message("%(change)s points (%(low)s to %(high)s)", change=change, low=low, high=high)
