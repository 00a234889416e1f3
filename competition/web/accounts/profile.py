"""One's own account: details, API tokens and deletion."""

from typing import cast

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from competition.models import User
from competition.services.accounts import addresses, tokens
from competition.services.guards.errors import Refusal
from competition.services.setup import deletion
from competition.web.accounts.forms import PasswordCheckForm
from competition.web.accounts.signup import FOR_ORGANISERS
from competition.web.responses.context import site_url
from competition.web.responses.repeats import mark_done


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["full_name", "student_id"]
        help_texts = {"full_name": FOR_ORGANISERS, "student_id": "If your course asks for it."}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=60, initial="My laptop", help_text="Where you will use it.")


class DeleteForm(PasswordCheckForm):
    confirm = forms.CharField(label="Type the username to confirm")

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(request, _me(request))
        self.user = user

    def consequences(self) -> list[str]:
        return deletion.consequences_of_deleting(self.user)

    def deletes(self) -> bool:
        """Delete the account if the form confirms it; otherwise say on the form why not."""
        if not self.is_valid():
            return False
        try:
            if self.cleaned_data["confirm"] != self.user.username:
                raise Refusal(f"Type {self.user.username} exactly.")
            deletion.delete_account(self.user)
            addresses.tell(
                self.user,
                "Your account was deleted",
                f"The account {self.user.username} was deleted by {self.actor.username}.",
            )
        except Refusal as refusal:
            self.add_error("confirm", str(refusal))
        return not self.errors


def _me(request: HttpRequest) -> User:
    return cast(User, request.user)


@login_required
@require_http_methods(["GET", "POST"])
def profile(request: HttpRequest) -> HttpResponse:
    form = ProfileForm(request.POST or None, instance=_me(request))
    if form.is_valid():
        form.instance.save(update_fields=ProfileForm.Meta.fields)
        messages.success(request, "Your details are saved.")
        return redirect("profile")
    return render(request, "account/profile.html", {"form": form, "has_mail": settings.HAS_MAIL})


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def list_tokens(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    secret = None
    if form.is_valid():
        secret = tokens.issue(_me(request), form.cleaned_data["name"])
        mark_done(request)
    context = {
        "form": form,
        "secret": secret,
        "tokens": _me(request).tokens.order_by("-pk"),
        "site_url": site_url(request),
    }
    return render(request, "account/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke(_me(request), token_id)
    messages.success(request, "The token no longer works.")
    return redirect("tokens")


@login_required
@require_http_methods(["GET", "POST"])
def delete_account(request: HttpRequest) -> HttpResponse:
    form = DeleteForm(request, _me(request))
    if form.deletes():
        auth.logout(request)
        messages.success(request, "Your account is deleted.")
        return redirect("home")
    return render(request, "account/delete.html", {"form": form, "person": request.user})
