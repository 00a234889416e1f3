"""The one-time page that makes the first administrator."""

from django.contrib import auth, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.services.accounts import users
from competition.web.accounts.forms import SignupForm


@require_http_methods(["GET", "POST"])
def set_up(request: HttpRequest, code: str) -> HttpResponse:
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
