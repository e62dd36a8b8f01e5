"""What the import pages take from a browser."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict

from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.imports.culturalground.label_studio import RESULT_PARTS
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.readers import ENCODINGS, all_targets
from curatorium.terms.text import storable

_BAD_LIMIT = "The most pairs to take is a whole number above 0."


class _Texts(forms.Field):
    """Every value that was sent under one name."""

    widget = forms.MultipleHiddenInput


class PiecesForm(forms.Form):
    """A few files, or pieces of large ones, since one request may hold only a hundred."""

    upload = _Texts(required=False)  # none, to begin one
    first = _Texts(required=False)  # these two count by being there, whatever their value
    last = _Texts(required=False)
    path = _Texts(required=False)
    offset = _Texts(required=False)

    def pieces(self, files: MultiValueDict[str, Any]) -> Iterator[tuple[str, int, UploadedFile]]:
        given = self.cleaned_data
        for piece, path, offset in zip_longest(files.getlist("piece"), given["path"], given["offset"]):
            if piece is None:
                raise Refused(f"“{storable(path or '')[:200]}” did not arrive. Send it again.")
            yield path or piece.name or "", as_id(offset) or 0, piece


class HarvestForm(forms.Form):
    address = forms.RegexField(
        r"(?i)^https?://[^\s/\[\]]\S*$",
        max_length=2000,
        strip=True,
        error_messages={"invalid": "Give an http or https address."},
    )


class UploadForm(forms.Form):
    """How an upload is to be read, and where it goes. It may be sent half filled, for a new preview."""

    collection = forms.CharField(required=False, strip=False)
    encoding = forms.ChoiceField(required=False, choices=[("", "Detect it"), *ENCODINGS.items()])
    fetch_images = forms.BooleanField(required=False)
    country = _Texts(required=False)
    language = _Texts(required=False)
    limit = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        error_messages=dict.fromkeys(("invalid", "min_value", "max_value"), _BAD_LIMIT),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._mapped = (*all_targets(), *RESULT_PARTS)
        for name in (f"{prefix}-{target}" for prefix in ("map", "was") for target in self._mapped):
            self.fields[name] = _Texts(required=False)

    def changed_columns(self) -> dict[str, list[str]]:
        """Only what the person changed, so that the rest of the guess can follow from it."""
        given = self.cleaned_data
        shown = (target for target in self._mapped if given[f"map-{target}"])
        chosen = {target: list(dict.fromkeys(filter(None, given[f"map-{target}"]))) for target in shown}
        return {target: names for target, names in chosen.items() if names != given[f"was-{target}"]}

    def choice(self) -> Choice:
        given = self.cleaned_data
        return Choice.typed(given["country"], given["language"], given["limit"])
