from curatorium.catalog.glossaries.occurrences import CHECK_JOB, check_everything
from curatorium.core.jobs.kinds import handles

handles(CHECK_JOB)(check_everything)
