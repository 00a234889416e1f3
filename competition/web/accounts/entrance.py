"""Signing up, and getting back in after losing the password."""

from typing import Any

from allauth.account import views as allauth_views
from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.services.accounts import passwords, rate_limits
from competition.web.accounts.network import limited_by_network, network_of
from competition.web.responses.form_handling import errors_shown_on


class _SignupView(allauth_views.SignupView):
    def form_valid(self, form: Any) -> HttpResponse:
        with errors_shown_on(form):  # somebody may have taken the name while the password was being hashed
            return super().form_valid(form)
        return self.form_invalid(form)


sign_up = limited_by_network(rate_limits.SIGN_UPS_BY_NETWORK, _SignupView.as_view())
reset_password = limited_by_network(rate_limits.RESETS_BY_NETWORK, allauth_views.password_reset_from_key)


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
