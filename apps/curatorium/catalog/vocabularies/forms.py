from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from curatorium.catalog.fields import FIELDS, proposed_fields
from curatorium.catalog.queries import shown_fields
from curatorium.catalog.vocabularies.services import OFFERED
from curatorium.core.translation import Message, translated


def _field_choices() -> list[tuple[str, str]]:
    """Those that are switched on come first."""
    shown = {one.name for one in shown_fields()}
    names = sorted(proposed_fields(), key=lambda name: name not in shown)
    return [(name, translated(FIELDS[name].label)) for name in names]


class FieldsForm(forms.Form):
    field = forms.MultipleChoiceField(
        label=_("For the fields"),
        choices=_field_choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Choose at least one field.")},
    )


class EditionForm(forms.Form):
    file = forms.FileField(label=_("File"), required=False, help_text=_("SKOS, CSV or XLSX."))
    address = forms.CharField(
        label=_("Or an address"),
        required=False,
        max_length=2000,
        help_text=_("Of such a file, or of a reconciliation service."),
        widget=forms.URLInput(attrs={"dir": "ltr"}),
    )
    language = forms.CharField(
        label=_("Language of the wording"),
        required=False,
        max_length=35,
        help_text=_("In which the catalogue takes a concept, such as nl. It is found in any language."),
    )
    type = forms.CharField(
        label=_("Type of entity"),
        required=False,
        max_length=200,
        help_text=_("For a service only, to narrow its answers."),
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.has_error("file") and bool(given.get("file")) == bool(given.get("address")):
            raise forms.ValidationError(translated(Message("Give either a file or an address.")))
        return given | {"source": given.get("file") or given.get("address")}


class AddForm(EditionForm, FieldsForm):
    name = forms.CharField(label=_("Name"), max_length=100, widget=forms.TextInput(attrs={"dir": "auto"}))
    field_order = ["name", "field"]


class OfferForm(forms.Form):
    offer = forms.ChoiceField(label=_("Service"), choices=[(key, one.name) for key, one in OFFERED.items()])
    field = forms.ChoiceField(label=_("For the field"), choices=lambda: [("", ""), *_field_choices()])
