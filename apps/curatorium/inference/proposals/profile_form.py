"""What a model profile may hold. The browser and the command line both go through this form."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django import forms

from curatorium.catalog.models import Collection
from curatorium.core.encryption import decrypted, encrypted
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import as_workers_find_it

LOCAL_SETTINGS = ("device", "dtype", "four_bit", "split_images")
SERVER_SETTINGS = ("base_url", "concurrency", "timeout", "parameters")
SPENDING = ("price_read", "price_written", "cap", "currency")
DTYPES = {
    "": Message("Automatic"),
    "auto": Message("The fastest for the device"),
    "checkpoint": Message("Keep float32 weights in float32"),
    **{name: name for name in ("float32", "bfloat16", "float16")},
}
_SECRET_PARAMETER = re.compile("key|token|secret|password|sig", re.IGNORECASE)
_OUR_PARAMETERS = ("model", "messages", "stream", "n")


def _text(**attributes: str) -> forms.TextInput:
    return forms.TextInput({"dir": "auto", "spellcheck": "false", "autocomplete": "off", **attributes})


def _amount(label: str, help_text: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=0, max_value=10**12, help_text=help_text)


class ProfileForm(forms.Form):
    name = forms.CharField(
        label=Message("Name"),
        max_length=100,
        widget=_text(),
        help_text=Message("What curators and commands call it."),
    )
    use = forms.ChoiceField(label=Message("Used for"), choices=Profile.Use.choices)
    served = forms.BooleanField(required=False, label=Message("It runs on an OpenAI-compatible server"))
    model = forms.CharField(
        label=Message("Model"),
        max_length=1000,
        widget=_text(),
        help_text=Message(
            "A Hugging Face id, a folder that the workers can read, or the name that a server uses."
        ),
    )
    revision = forms.CharField(
        label=Message("Version"),
        required=False,
        max_length=200,
        widget=_text(),
        help_text=Message(
            "Optional. For a Hugging Face model, a tag or commit. For a server, any label: its "
            "answers are then remembered, so change the label whenever its weights change."
        ),
    )
    device = forms.RegexField(
        r"^(auto|cpu|mps|cuda(:[0-9]{1,3})?)$",
        label=Message("Device"),
        strip=True,
        required=False,
        widget=_text(placeholder="auto"),
        help_text=Message("auto, cpu, mps, cuda or cuda:N."),
        error_messages={"invalid": Message("That is not a device. Use auto, cpu, mps, cuda or cuda:N.")},
    )
    dtype = forms.ChoiceField(label=Message("Number format"), required=False, choices=list(DTYPES.items()))
    four_bit = forms.BooleanField(required=False, label=Message("Load in 4 bits, for a small GPU"))
    split_images = forms.BooleanField(
        required=False, label=Message("Look at images in tiles: finer, and far slower")
    )
    base_url = forms.CharField(
        label=Message("Address"),
        required=False,
        max_length=1000,
        widget=_text(placeholder="http://localhost:8080/v1"),
    )
    api_key = forms.RegexField(
        r"^[!-~]*$",
        strip=True,
        label=Message("Key"),
        required=False,
        max_length=8000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=Message("If the server wants one. It is never shown again."),
        error_messages={"invalid": Message("That holds a space, or a character that no key has.")},
    )
    forget_key = forms.BooleanField(required=False, label=Message("Forget the stored key"))
    concurrency = forms.IntegerField(
        label=Message("Requests at once"),
        required=False,
        min_value=1,
        max_value=256,
        help_text=Message("4 if left empty."),
    )
    timeout = forms.FloatField(
        label=Message("Seconds to wait"),
        required=False,
        min_value=1,
        max_value=3600,
        help_text=Message("120 if left empty."),
    )
    parameters = forms.CharField(
        label=Message("Request parameters"),
        required=False,
        max_length=4000,
        widget=_text(placeholder='{"reasoning_effort": "low"}'),
        help_text=Message("Optional JSON, added to every request. A null takes a parameter out."),
    )
    price_read = _amount(Message("Price of input"), Message("For a million tokens."))
    price_written = _amount(Message("Price of output"), Message("For a million tokens."))
    cap = _amount(Message("Spending cap"), Message("For one run, or any other job."))
    currency = forms.CharField(
        label=Message("Currency"),
        required=False,
        max_length=10,
        widget=_text(),
        help_text=Message("As on your bill."),
    )

    def __init__(self, data: Any = None, profile: Profile | None = None) -> None:
        self.profile = profile or Profile(engine={})
        engine = self.profile.engine
        initial = {
            **engine,
            **{name: getattr(self.profile, name) for name in SPENDING},
            "name": self.profile.name,
            "use": self.profile.use,
            "served": "base_url" in engine,
        }
        super().__init__(data and data.copy(), initial=initial)
        if self.profile.encrypted_key:
            hint = Message(
                "One is stored. Leave this empty to keep it. It is forgotten if the address changes."
            )
            if decrypted(self.profile.encrypted_key) is None:
                hint = Message(
                    "The stored one cannot be read, since the site’s secret key changed. Enter it again."
                )
            self.fields["api_key"].help_text = hint
        else:
            del self.fields["forget_key"]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if not name.replace("\u200c", "").isprintable():
            raise forms.ValidationError(Message("A name needs printable characters."))
        if Profile.objects.filter(name=name).exclude(pk=self.profile.pk).exists():
            raise forms.ValidationError(Message("Another profile has this name."))
        return name

    def clean_base_url(self) -> str:
        address = self.cleaned_data["base_url"]
        if not self.cleaned_data.get("served"):
            return ""
        try:
            parts = urlsplit(address)
            is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole or not address.isprintable() or " " in address or "#" in address:
            raise forms.ValidationError(Message("The address must look like http://localhost:8080/v1."))
        if "@" in parts.netloc or any(_SECRET_PARAMETER.search(name) for name, _ in parse_qsl(parts.query)):
            self.data["base_url"] = ""  # type: ignore[index]  # or the page would show it
            raise forms.ValidationError(
                Message("Addresses are shown and logged, so give the secret as the key.")
            )
        return address

    def clean_parameters(self) -> str:
        if not (typed := self.cleaned_data["parameters"]):
            return ""
        try:
            parameters = json.loads(typed)
            text = json.dumps(parameters, sort_keys=True, allow_nan=False)
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(Message("That is not JSON. %(error)s.", error=error)) from None
        if not isinstance(parameters, dict):
            raise forms.ValidationError(Message('Give names and values, as in {"top_k": 1}.'))
        if re.search(r'(api[_-]?key|secret|password|authorization)":', text, re.IGNORECASE):
            self.data["parameters"] = ""  # type: ignore[index]
            raise forms.ValidationError(
                Message("Parameters are shown with each run, so give the secret as the key.")
            )
        if name := next((name for name in _OUR_PARAMETERS if name in parameters), ""):
            raise forms.ValidationError(Message("“%(name)s” cannot be set here.", name=name))
        return text if parameters else ""

    def clean(self) -> None:
        given = self.cleaned_data
        prices = [name for name in ("price_read", "price_written") if given.get(name) is None]
        if prices and (len(prices) == 1 or given.get("cap") is not None) and prices[0] not in self.errors:
            self.add_error(prices[0], Message("Give both prices, or else neither and no cap."))
        # The page hides the other kind's settings, so a fault in one of them could not be seen.
        for name in (
            LOCAL_SETTINGS if self.cleaned_data.get("served") else (*SERVER_SETTINGS, *SPENDING, "api_key")
        ):
            self.errors.pop(name, None)
        for name in ("model", "revision"):
            if not self.cleaned_data.get(name, "").isprintable():
                self.add_error(name, Message("That holds a character that cannot be printed."))

    def engine(self) -> dict[str, Any]:
        """Only what was set, so that the rest follows the engine's defaults."""
        given = self.cleaned_data
        names = ("revision", *(SERVER_SETTINGS if given["served"] else LOCAL_SETTINGS))
        model = given["model"] if given["served"] else as_workers_find_it(given["model"])
        return {"model": model, **{name: given[name] for name in names if given[name]}}

    def spending(self) -> dict[str, Any]:
        if self.cleaned_data["served"]:
            return {name: self.cleaned_data[name] for name in SPENDING}
        return {**dict.fromkeys(SPENDING), "currency": ""}

    def encrypted_key(self) -> str:
        """A stored key is kept only for the address that it was given for."""
        given = self.cleaned_data
        if not given["served"]:
            return ""
        moved = given["base_url"] != self.profile.engine.get("base_url")
        kept = "" if moved or given.get("forget_key") else self.profile.encrypted_key
        return encrypted(given["api_key"]) or kept


class DefaultForm(forms.Form):
    use = forms.ChoiceField(choices=Profile.Use.choices)
    profile = forms.CharField(required=False)  # its id, or empty for the built-in choice


class ConfirmationForm(forms.Form):
    host = forms.CharField()  # as the admin saw it, should the profile have changed since
    confirm = forms.ModelChoiceField(Collection.objects.all(), required=False)
    withdraw = forms.ModelChoiceField(Collection.objects.all(), required=False)


class AddressForm(forms.Form):
    address = forms.CharField()
