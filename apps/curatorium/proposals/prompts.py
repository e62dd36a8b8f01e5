"""What a model is asked about an image, one field at a time. It sees nothing of the catalogue."""

from dataclasses import dataclass

from curatorium.core.errors import Refused

# Runs record this. Change it whenever a prompt changes.
PROMPT_VERSION = "1"


@dataclass(frozen=True)
class FieldPrompt:
    question: str
    answer_start: str  # put in the model's mouth, so that what follows is the value alone
    max_tokens: int
    stop: tuple[str, ...]


def _prompt(question: str, answer_start: str, max_tokens: int = 12) -> FieldPrompt:
    return FieldPrompt(f"{question} If you cannot tell, say unknown.", answer_start, max_tokens, ("\n",))


_PROMPTS = {
    "title": _prompt("Give this museum object a short title.", "Title:", 16),
    "creator": _prompt("Who made this museum object?", "Name of the maker:"),
    "culture": _prompt("Which culture made this museum object?", "Culture:"),
    "origin": _prompt("In which country was this museum object made?", "Country:"),
    "period": _prompt("In which century was this museum object made?", "Century:"),
    "style": _prompt("In which artistic style is this museum object?", "Style:"),
    "technique": _prompt("By which technique was this museum object made?", "Technique:"),
    "medium": _prompt("What is this museum object made of?", "Material:"),
}


def field_prompt(field: str) -> FieldPrompt:
    if field not in _PROMPTS:
        raise Refused(f"There is no prompt for “{field}”. The fields are {', '.join(_PROMPTS)}.")
    return _PROMPTS[field]
