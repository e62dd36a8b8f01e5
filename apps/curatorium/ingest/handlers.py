from curatorium.ingest.importing import run_import
from curatorium.jobs.kinds import handles

handles("import")(run_import)
