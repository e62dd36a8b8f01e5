from django import forms
from django.utils.translation import gettext_lazy

from curatorium.core.forms import LARGEST_ID


class WordingForm(forms.Form):
    new = forms.CharField(
        label=gettext_lazy("New wording"),
        widget=forms.TextInput({"dir": "auto", "autofocus": True, "list": "wordings", "autocomplete": "off"}),
    )
    identifier = forms.CharField(
        label=gettext_lazy("Identifier"),
        help_text=gettext_lazy("Leave it empty, and each value keeps the one that it has."),
        required=False,
    )
    unlink = forms.BooleanField(label=gettext_lazy("Remove their identifiers"), required=False)


class Confirmation(forms.Form):
    request_key = forms.CharField()
    previewed = forms.CharField()
    count = forms.IntegerField()
    as_of = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
