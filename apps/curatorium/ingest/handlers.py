"""Importing and withdrawing reach the review queue, so `site.handlers` registers those."""

from curatorium.ingest import met_sample, web_images
from curatorium.ingest.culturalground import PAIR_IMPORT
from curatorium.ingest.culturalground.importing import run_pair_import
from curatorium.jobs.kinds import handles

handles("fetch images", set_aside=web_images.mark_failed)(web_images.fetch_images)
handles(met_sample.KIND)(met_sample.gather)
handles(PAIR_IMPORT)(run_pair_import)
