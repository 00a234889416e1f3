"""One's own account: details, API tokens and deletion."""

from copy import copy

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from competition.http.site_address import site_url
from competition.models import User
from competition.services.accounts import addresses, tokens
from competition.services.entrants import identity
from competition.services.guards.errors import Refusal
from competition.services.queue import news
from competition.services.setup import deletion
from competition.web.accounts.details_forms import ProfileForm
from competition.web.accounts.password_forms import PasswordCheckForm
from competition.web.responses.form_handling import errors_shown_on
from competition.web.responses.pages import SignedInRequest
from competition.web.responses.repeats import mark_done


class _ProfileForm(ProfileForm):
    class Meta(ProfileForm.Meta):
        fields = [*ProfileForm.Meta.fields, "wants_news"]
        labels = {"wants_news": "Mail me announcements, moved deadlines and results"}


class _TokenForm(forms.Form):
    name = forms.CharField(max_length=60, initial="My laptop", help_text="Where you will use it.")


class DeleteForm(PasswordCheckForm):
    """Deletes `user`, for themselves or for an administrator."""

    confirm = forms.CharField(label="Type the username to confirm")

    def __init__(self, request: SignedInRequest, user: User) -> None:
        super().__init__(request, request.user)
        self.user = user

    def consequences(self) -> list[str]:
        return deletion.consequences_of_deleting(self.user)

    def delete_if_valid(self) -> bool:
        """Delete the account if the form confirms it; otherwise say on the form why not."""
        if not self.is_valid():
            return False
        name = self.user.username
        try:
            if self.cleaned_data["confirm"] != name:
                raise Refusal(f"Type {name} exactly.")
            deletion.delete_account(self.user)
            text = f"The account {name} was deleted by {self.actor.username}."
            addresses.send_to_account(self.user, "Your account was deleted", text)
        except Refusal as refusal:
            self.add_error("confirm", str(refusal))
        return not self.errors


@login_required
@require_http_methods(["GET", "POST"])
def edit_profile(request: SignedInRequest) -> HttpResponse:
    user = request.user
    form, rows = _ProfileForm(request.POST or None, instance=copy(user)), identity.roster_rows(user)
    if not settings.HAS_MAIL:
        del form.fields["wants_news"]
    if form.is_valid():
        with errors_shown_on(form):
            identity.set_details(user, form.instance.full_name, form.instance.student_id)
            news.set_wanted(user, wanted=form.instance.wants_news)
            messages.success(request, "Your details are saved.")
            return redirect("profile")
    return render(
        request, "account/profile.html", {"form": form, "has_mail": settings.HAS_MAIL, "roster": rows}
    )


@require_http_methods(["GET", "HEAD", "POST"])
def stop_news(request: HttpRequest, key: str) -> HttpResponse:
    """Stop someone's news by mail, from the link in it. Only the button does so, since mail filters open links."""
    reader = news.reader_of(key)
    if request.method == "POST":
        news.set_wanted(reader, wanted=False)
        return redirect(request.path)
    return render(request, "account/stop_news.html", {"reader": reader})


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def list_tokens(request: SignedInRequest) -> HttpResponse:
    form = _TokenForm(request.POST or None)
    secret = None
    if form.is_valid():
        secret = tokens.issue(request.user, form.cleaned_data["name"])
        mark_done(request)
    issued = request.user.tokens.order_by("-pk")
    context = {"form": form, "secret": secret, "tokens": issued, "site_url": site_url(request)}
    return render(request, "account/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    tokens.revoke(request.user, token_id)
    messages.success(request, "The token no longer works.")
    return redirect("tokens")


@login_required
@require_http_methods(["GET", "POST"])
def delete_account(request: SignedInRequest) -> HttpResponse:
    form = DeleteForm(request, request.user)
    if form.delete_if_valid():
        auth.logout(request)
        messages.success(request, "Your account is deleted.")
        return redirect("home")
    return render(request, "account/delete.html", {"form": form, "person": request.user})
