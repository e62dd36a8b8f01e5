from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.statistics import Share
from curatorium.datasets.models import Snapshot
from curatorium.datasets.snapshots.reading import find_snapshot
from curatorium.jobs.waiting import wait_for
from curatorium.proposals.models import VQA, Run
from curatorium.proposals.queries import find_run
from curatorium.scoring.frozen import FrozenReport, judge_waiting_cases, report_on_snapshot
from curatorium.scoring.pairs import SLICES, PairReport, report_on_pairs
from curatorium.scoring.queries import Report, report_on
from curatorium.site import commands
from curatorium.workbench.comparing import judge_run


class Command(commands.Command):
    help = "Score a run, judging first whatever has no verdict."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--run", required=True, help="its number, or the name that it was imported under")
        parser.add_argument("--snapshot", help="score its test split alone, against its frozen values")

    def run(self, **options: Any) -> commands.Outcome:
        run = find_run(None, options["run"])
        snapshot = None if options["snapshot"] is None else find_snapshot(None, options["snapshot"])
        report = _report(run, snapshot)
        if report.overall.total("unjudged"):
            job = judge_waiting_cases(report) if isinstance(report, FrozenReport) else judge_run(run, None)
            wait_for(job, "Judging")
            report = _report(run, snapshot)
            if left := report.overall.total("unjudged"):
                self.stderr.write(
                    f"{left:,} proposals are not judged, and not scored. {commands.why_stopped(job)}"
                )
        return commands.Outcome(
            report.as_json(), _table(report), flawed=bool(report.overall.total("unjudged"))
        )


def _report(run: Run, snapshot: Snapshot | None) -> Report | PairReport | FrozenReport:
    if snapshot:
        return report_on_snapshot(run, snapshot)
    return report_on_pairs(run) if run.task == VQA else report_on(run)


def _table(report: Report | PairReport | FrozenReport) -> str:
    if isinstance(report, FrozenReport):
        scope = f"On the test split of “{report.snapshot}”. Rows not asked of the run: {report.unanswered:,}."
        return f"{_table(report.report)}\n{scope}"

    def line(label: str, share: Share) -> str:
        if share.value is None:
            return f"{label:<34} nothing to score"
        low, high = share.interval
        return f"{label:<34} {share.value:>4.0%}  ({low:.0%} to {high:.0%}, n = {share.n:,})"

    run, overall = report.run, report.overall
    if isinstance(report, PairReport):
        lines = [f"{run}, {run.model_name}", line("Agrees with the pair", overall.accuracy(VQA))]
        for name in SLICES:
            shares = report.accuracies(name).items()
            lines += [name.capitalize(), *(line(f"  {value or 'none'}", share) for value, share in shares)]
        return "\n".join(lines)
    memory = "" if run.name else f", {run.model_name}, memory {'on' if run.memory else 'off'}"
    return "\n".join(
        [
            f"{run}{memory}",
            line("Exact match", overall.exact_match),
            line("Partial match", overall.partial_match),
            *(line(f"  {field.name}", overall.accuracy(field.name)) for field in report.fields),
            "Partial match by region",
            *(line(f"  {name}", scores.partial_match) for name, scores in report.regions.items()),
        ]
    )
