from curatorium.core.jobs.kinds import handles
from curatorium.pairmaking.actions import SELECT
from curatorium.pairmaking.wikidata.entities import select_entities

handles(SELECT)(select_entities)
