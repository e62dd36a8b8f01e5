"""How review is run here: what an admin has set."""

from dataclasses import dataclass

from curatorium.core.options import get_option

OPTION = "review"


@dataclass(frozen=True)
class HouseRules:
    second_share: float = 0.0
    audit_share: float = 0.0
    required_precision: float | None = None  # None: auto-accept is off
    fill_empty: bool = False  # auto-accept may also fill fields that the catalogue leaves empty


def house_rules() -> HouseRules:
    return HouseRules(**get_option(OPTION, {}))
