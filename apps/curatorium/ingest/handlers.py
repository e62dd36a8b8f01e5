"""Importing and withdrawing reach the review queue, so `site.handlers` registers those."""

from curatorium.ingest import met_sample, web_images
from curatorium.jobs.kinds import handles

handles("fetch images", set_aside=web_images.mark_failed)(web_images.fetch_images)
handles(met_sample.KIND)(met_sample.gather)
