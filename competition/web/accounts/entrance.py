"""Signing up, as the first administrator or as anyone, and getting back in after losing the password."""

from typing import Any

from allauth.account import views as allauth_views
from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.services.accounts import passwords, rate_limits, users
from competition.web.accounts.client_network import limited_by_network, network_of
from competition.web.accounts.password_forms import SignupForm
from competition.web.responses.form_handling import errors_shown_on


class _SignupView(allauth_views.SignupView):
    def form_valid(self, form: Any) -> HttpResponse:
        with errors_shown_on(form):  # somebody may have taken the name while the password was being hashed
            return super().form_valid(form)
        return self.form_invalid(form)


sign_up = limited_by_network(rate_limits.SIGN_UPS_BY_NETWORK, _SignupView.as_view())
reset_password = limited_by_network(rate_limits.RESETS_BY_NETWORK, allauth_views.password_reset_from_key)


@require_http_methods(["GET", "POST"])
def set_up(request: HttpRequest, code: str) -> HttpResponse:
    """Make the first administrator, from a link that works once."""
    users.require_setup_code(code)
    form = SignupForm(request.POST or None)
    del form.fields["student_id"], form.fields["full_name"]
    if form.is_valid():
        with transaction.atomic():
            users.require_setup_code(code)
            user = form.save(request)
            users.set_role(user, users.ADMINISTRATOR)
        auth.login(request, user)
        messages.success(request, "You are the administrator. Next, make a competition from a ratings file.")
        return redirect("home")
    return render(request, "account/setup.html", {"form": form})


class _ResetRequestForm(forms.Form):
    email = forms.EmailField(label="E-mail address", widget=forms.EmailInput(attrs={"autocomplete": "email"}))


@require_http_methods(["GET", "HEAD", "POST"])
def ask_for_reset(request: HttpRequest) -> HttpResponse:
    if not settings.HAS_MAIL:
        return render(request, "account/no_mail.html")
    form = _ResetRequestForm(request.POST or None)
    if form.is_valid():
        with errors_shown_on(form):
            passwords.send_reset_links(form.cleaned_data["email"], network_of(request))
            return redirect("account_reset_password_done")
    return render(request, "account/password_reset.html", {"form": form})
