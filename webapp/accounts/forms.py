from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict

from webapp.accounts import throttle
from webapp.accounts.access import UserRequest
from webapp.accounts.models import Role, User
from webapp.accounts.signing_in import note

THROTTLED = "throttled"


def _too_many() -> ValidationError:
    return ValidationError("Too many wrong passwords. Wait ten minutes, then try again.", THROTTLED)


class SignInForm(AuthenticationForm):
    request: HttpRequest

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        attempt = throttle.count_password(self.request, username)
        if attempt is None:
            raise _too_many()
        try:
            super().clean()
        except ValidationError:
            if User.objects.filter(username=username).exists():  # any other name may be a password in the wrong field
                note(self.request, None, "refuse sign-in", person=username, cause="wrong password or disabled account")
            raise
        attempt.rollback()
        return self.cleaned_data


class ChangePasswordForm(PasswordChangeForm):
    def __init__(self, request: UserRequest, data: QueryDict | None = None) -> None:
        super().__init__(request.user, data)
        self.request = request
        del self.fields["old_password"].widget.attrs["autofocus"]

    def clean_old_password(self) -> str:
        attempt = throttle.count_password(self.request, self.request.user.username)
        if attempt is None:
            raise _too_many()
        password = super().clean_old_password()
        attempt.rollback()
        return password


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters, digits and @ . + - _"}


class UsernameForm(NewAccountForm):
    """An account with no password."""

    password1 = password2 = None  # type: ignore[assignment]

    def save(self, commit: bool = True) -> User:
        user: User = self.instance
        user.set_unusable_password()
        user.save()
        return user


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80)
