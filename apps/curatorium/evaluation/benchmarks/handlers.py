from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.evaluation.benchmarks.asking import SCORE
from curatorium.evaluation.benchmarks.findings import score_settings
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun
from curatorium.evaluation.benchmarks.published.intake import BenchmarkImporter
from curatorium.imports.handlers import register

register(BenchmarkImporter)


@handles(SCORE)
def score_benchmark(lease: Lease) -> None:
    def keep(changed: list[Answer]) -> None:
        with lease.checkpoint():
            Answer.objects.bulk_update(changed, ["said", "outcome"], batch_size=500)

    if run := BenchmarkRun.objects.filter(scoring=lease.job).first():
        run.findings = score_settings(run, lease.job.started_by, keep)
        with lease.checkpoint():
            run.save(update_fields=["findings"])
