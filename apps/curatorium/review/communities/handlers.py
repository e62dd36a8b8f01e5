from curatorium.catalog.holds import HOLD_JOB, carry_out
from curatorium.catalog.models import Withholding
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease


@handles(HOLD_JOB)
def withhold(lease: Lease) -> None:
    with lease.checkpoint():
        carry_out(Withholding.objects.get(pk=lease.job.params["withholding"]), lease.items)
