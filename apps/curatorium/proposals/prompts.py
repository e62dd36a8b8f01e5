"""What a model is asked about an image, one field at a time. It sees nothing of the catalogue."""

from dataclasses import dataclass

from curatorium.core.errors import Refused


@dataclass(frozen=True)
class FieldPrompt:
    question: str
    answer_start: str  # put in the model's mouth, so that what follows is the value alone
    max_tokens: int
    stop: tuple[str, ...]


def _prompt(question: str, answer_start: str, max_tokens: int = 16) -> FieldPrompt:
    return FieldPrompt(question, answer_start, max_tokens, stop=("\n",))


# None gives an example: small models copy it, and it would favour one culture over the rest.
_PROMPTS = {
    "title": _prompt("Give this museum object a short title. If you cannot tell, say unknown.", "Title:", 24),
    "creator": _prompt("Who is the artist? Give the name, or say unknown.", "Artist:"),
    "culture": _prompt("Which people or culture is this object from? Name it, or say unknown.", "Culture:"),
    "origin": _prompt("Which country is this object from? Name it, or say unknown.", "Country:"),
    "period": _prompt("In which century was this object made? Name it, or say unknown.", "It dates from the"),
    "style": _prompt("Which artistic style is this object in? Name it, or say unknown.", "Style:"),
    "technique": _prompt(
        "Which technique was used to make this object? Name it, or say unknown.", "Technique:"
    ),
    "medium": _prompt("What material is this object made of? Name it, or say unknown.", "Material:"),
}


def field_prompt(field: str) -> FieldPrompt:
    if field not in _PROMPTS:
        raise Refused(f"There is no prompt for “{field}”. The fields are {', '.join(_PROMPTS)}.")
    return _PROMPTS[field]
