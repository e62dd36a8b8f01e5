"""What the import pages take from a browser."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext_lazy

from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message
from curatorium.imports.culturalground.label_studio import RESULT_PARTS
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.readers import ENCODINGS, all_targets
from curatorium.terms.text import storable

_BAD_LIMIT = gettext_lazy("The most pairs to take is a whole number above 0.")
_SCRIPTS = {
    "cp1252": Message("Windows-1252 (Western European)"),
    "cp1250": Message("Windows-1250 (Central European)"),
    "cp1251": Message("Windows-1251 (Cyrillic)"),
    "cp1253": Message("Windows-1253 (Greek)"),
    "cp1254": Message("Windows-1254 (Turkish)"),
    "cp1255": Message("Windows-1255 (Hebrew)"),
    "cp1256": Message("Windows-1256 (Arabic)"),
    "cp1257": Message("Windows-1257 (Baltic)"),
    "cp1258": Message("Windows-1258 (Vietnamese)"),
    "cp874": Message("Windows-874 (Thai)"),
    "cp932": Message("Shift JIS (Japanese)"),
    "euc_jp": Message("EUC-JP (Japanese)"),
    "gb18030": Message("GB 18030 (Simplified Chinese)"),
    "big5hkscs": Message("Big5 (Traditional Chinese)"),
    "cp949": Message("Windows-949 (Korean)"),
}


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
                raise Refused(
                    Message("“%(path)s” did not arrive. Send it again.", path=storable(path or "")[:200])
                )
            yield path or piece.name or "", as_id(offset) or 0, piece


class HarvestForm(forms.Form):
    address = forms.RegexField(
        r"(?i)^https?://[^\s/\[\]]\S*$",
        label=Message("Address"),
        max_length=2000,
        strip=True,
        error_messages={"invalid": gettext_lazy("Give an http or https address.")},
    )


class UploadForm(forms.Form):
    """How an upload is to be read, and where it goes. It may be sent half filled, for a new preview."""

    collection = forms.CharField(required=False, strip=False)
    encoding = forms.ChoiceField(
        required=False, choices=[("", Message("Detect it")), *(ENCODINGS | _SCRIPTS).items()]
    )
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
