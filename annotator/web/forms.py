from django import forms
from django.contrib.auth.forms import PasswordChangeForm, UsernameField

PASSWORD_RULE = "At least 8 characters, not all digits, and not a common password."


def _new_password(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, strip=False, widget=widget)


class NewAccountForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = _new_password("Password", PASSWORD_RULE)
    repeated = _new_password("Password again")

    def clean_repeated(self) -> str:
        repeated: str = self.cleaned_data["repeated"]
        if repeated != self.cleaned_data.get("password"):
            raise forms.ValidationError("The two passwords differ.")
        return repeated


class PasswordForm(PasswordChangeForm):
    new_password1 = _new_password("New password", PASSWORD_RULE)
    new_password2 = _new_password("New password again")
