"""Importing and withdrawing reach the review queue, so `site.handlers` registers those."""

from curatorium.core.jobs.kinds import handles
from curatorium.imports import met_sample, web_images
from curatorium.imports.culturalground import PAIR_IMPORT
from curatorium.imports.culturalground.importing import run_pair_import

handles("fetch images", set_aside=web_images.mark_failed)(web_images.fetch_images)
handles(met_sample.KIND)(met_sample.gather)
handles(PAIR_IMPORT)(run_pair_import)
