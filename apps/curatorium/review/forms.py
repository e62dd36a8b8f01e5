"""What the review, workbench and object pages are sent. The actions refuse what is wrong."""

from typing import Any

from django import forms

from curatorium.catalog.vqa.wording import Wording
from curatorium.core.errors import Refused, Stale
from curatorium.core.forms import as_id
from curatorium.terms.text import storable


def status_of(refusal: Refused | None) -> int:
    """Of a page that may be showing a form again."""
    return 200 if refusal is None else 409 if isinstance(refusal, Stale) else 400


class Text(forms.Field):
    def clean(self, value: Any) -> str:
        return storable(value or "")


class Id(forms.Field):
    """What is no id reads as 0, which no row has."""

    def clean(self, value: Any) -> int:
        return as_id(value) or 0


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[int]:
        return [*filter(None, map(as_id, value or ()))]


class Texts(forms.Field):
    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[str]:
        return value or []


class Sent(forms.Field):
    """Whether a button was pressed or a box ticked, whatever its value."""

    def clean(self, value: Any) -> bool:
        return value is not None


class SaveForm(forms.Form):
    request_key = Text()
    version = Id()


class QueueForm(forms.Form):
    collection = Text()
    run = Id()
    queue = Text()
    after = Id()


class DeskForm(SaveForm):
    """Each field's own controls are read by `rows`."""

    part = Text()
    skip = Sent()
    flag = Sent()
    flag_to = Id()
    flag_note = Text()

    def add_prefix(self, field_name: str) -> str:
        return field_name.replace("flag_", "flag-")


class GridForm(SaveForm):
    proposal = Ids()


class TermsForm(forms.Form):
    field = Text()
    q = Text()


class AssignForm(forms.Form):
    person = Ids()


class ValuesForm(SaveForm):
    """One field's values on an object's page: typed, or earlier `claims` to restore."""

    seen = Text()
    wording = Texts()
    qualifier = Texts()
    citation = Texts()
    authority = Texts()
    language = Texts()
    claims = Text()
    field = Text()


class NoteForm(forms.Form):
    comment = Text()
    reason = Text()
    release = Sent()
    community = Id()


class PairForm(SaveForm):
    action = Text()
    question = Text()
    answer = Text()
    options = Text()
    further_question = Texts()
    further_answer = Texts()
    fact_changed = Sent()
    reason = Text()
    note = Text()
    language = Text()
    kind = Text()
    same_fact = Sent()
    review = Id()

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        turns = zip(given["further_question"], given["further_answer"], strict=False)
        typed = Wording.of(given["question"], given["answer"], given["options"].split("\n"), turns)
        return {**given, "wording": typed}


class AnswersForm(forms.Form):
    limit = Id()
    profile = Text()
