"""The page that a student's personal link opens: make an account if need be, accept the rules, and join."""

from django.conf import settings
from django.contrib import auth, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from competition.models import RosterRow, User
from competition.services.accounts import users
from competition.services.entrants import admission, roster_claims
from competition.services.guards import access
from competition.web.accounts.password_forms import SignupForm
from competition.web.responses import pages
from competition.web.responses.form_handling import errors_shown_on, posted


def _account_form(request: HttpRequest) -> SignupForm | None:
    """Return the form for a new account. A link allows one without open sign-up too, unless sign-on does."""
    if request.user.is_authenticated or (settings.OIDC_ISSUER and not settings.PASSWORD_SIGN_UP):
        return None
    form = SignupForm(posted(request))
    for name in ("email", "full_name", "student_id"):
        form.fields.pop(name, None)
    form.fields["username"].help_text = "Letters, digits and @ . + - _. Other entrants see it."
    return form


def _join(row: RosterRow, user: User) -> None:
    admission.join(access.visit(row.competition.slug, user, code=row.link_code), code=row.link_code)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def enrol(request: HttpRequest, link_code: str) -> HttpResponse:
    row = roster_claims.row_of_link(link_code)
    competition = row.competition
    if row.user_id and not request.user.is_authenticated:
        messages.info(request, "This personal link belongs to an account already. Log in with that.")
    roster_claims.require_usable(row, request.user)
    visit, form = access.visit(competition.slug, request.user, code=link_code), _account_form(request)
    if visit.team and row.user_id:
        return redirect("overview", competition.slug)
    if form and form.is_valid():
        with errors_shown_on(form):
            user = User(username=form.cleaned_data["username"])
            user.set_password(form.cleaned_data["password1"])  # slow, so not under the write lock
            with transaction.atomic():
                users.save_new(user)
                _join(row, user)
            auth.login(request, user)
            return _welcome(request, row)
    elif not form and request.method == "POST":
        _join(row, pages.signed_in(request))
        return _welcome(request, row)
    return pages.render_page(pages.with_visit(request, visit), "competition/enrol", row=row, form=form)


def _welcome(request: HttpRequest, row: RosterRow) -> HttpResponse:
    messages.success(request, f"You have joined {row.competition.title}.")
    return redirect("data", row.competition.slug)
