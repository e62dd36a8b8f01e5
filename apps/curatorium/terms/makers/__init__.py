"""Makers' names as cataloguers write them: reading them, and telling whether two are one person's."""

from curatorium.terms.makers.matching import Identity, identify
from curatorium.terms.makers.parsing import Maker, parse_makers
from curatorium.terms.makers.vocabulary import Attribution

__all__ = ["Attribution", "Identity", "Maker", "identify", "parse_makers"]
