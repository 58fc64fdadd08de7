from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotator.projects import accounts, signing_in

PASSWORD_RULE = "At least 8 characters, not all digits, and not a common password."


def _new_password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, widget=widget)


class UsernameForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))


class NewPasswordForm(forms.Form):
    password = _new_password("Password", PASSWORD_RULE)
    repeated = _new_password("Password again")

    def clean_repeated(self) -> str:
        repeated: str = self.cleaned_data["repeated"]
        if repeated != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two passwords differ.")
        return repeated


class NewAccountForm(NewPasswordForm, UsernameForm):
    pass


class PasswordForm(PasswordChangeForm):
    new_password1 = _new_password("New password", PASSWORD_RULE)
    new_password2 = _new_password("New password again")

    def __init__(self, request: HttpRequest, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._request = request

    def clean_old_password(self) -> str:
        password: str = self.cleaned_data["old_password"]
        if not signing_in.knows_password(self._request, password):
            raise forms.ValidationError(signing_in.WRONG_PASSWORD)
        return password

    def save(self, commit: bool = True) -> User:
        accounts.set_password(self.user, self.cleaned_data["new_password1"])
        return self.user
