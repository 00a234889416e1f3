"""The administrator's pages: everyone's role, reset links, API tokens and deletion."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from competition.http.site_address import url_for_others
from competition.models import User
from competition.services.accounts import tokens, users
from competition.services.guards import access
from competition.services.guards.errors import Forbidden, Refusal
from competition.services.queue import mail_delivery
from competition.web.accounts.profile import DeleteForm
from competition.web.responses.form_handling import confirming
from competition.web.responses.pages import SignedInRequest, paginate, search_text
from competition.web.responses.repeats import mark_done

_ROLES = {
    users.PARTICIPANT: "Can enter competitions.",
    users.ORGANISER: "Can also create competitions.",
    users.ADMINISTRATOR: "Organises every competition and manages accounts. Their entries are unranked.",
}


def _require_administrator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise Forbidden("Only administrators manage accounts.")


def _find_person(request: HttpRequest, user_id: int) -> User:
    _require_administrator(request)
    return access.read_again(User.objects, user_id, "That account has been deleted.")


@login_required
@require_GET
def list_accounts(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    search = search_text(request)
    pager, unsent = paginate(request, users.search(search)), mail_delivery.failed_or_overdue()
    rows = [(person, users.role_of(person)) for person in pager]
    context = {
        "pager": pager,
        "rows": rows,
        "search": search,
        "unsent_count": unsent.count(),
        "unsent": unsent[:10],
    }
    return render(request, "account/people.html", context)


def _person_page(request: HttpRequest, person: User, reset_link: str = "") -> HttpResponse:
    context = {
        "person": person,
        "role": users.role_of(person),
        "roles": _ROLES,
        "reset_link": reset_link,
        "tokens": person.tokens.order_by("-pk"),
    }
    return render(request, "account/person.html", context)


@login_required
@require_http_methods(["GET", "POST"])
def show_or_set_role(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _find_person(request, user_id)
    if request.method == "GET":
        return _person_page(request, user)
    try:
        with confirming(request):
            users.set_role(user, request.POST.get("role", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return _person_page(request, _find_person(request, user_id))
    messages.success(request, f"The role of {user.username} is now {users.role_of(user)}.")
    if user == request.user and not user.is_superuser:
        return redirect("home")
    return redirect("people")


@login_required
@never_cache
@require_POST
def make_reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _find_person(request, user_id)
    mark_done(request)
    return _person_page(request, user, url_for_others(request) + users.reset_path(user))


@login_required
@require_POST
def revoke_tokens(request: HttpRequest, user_id: int) -> HttpResponse:
    """Revoke the token whose id is in `token`, or all of the person's if that says "all"."""
    user = _find_person(request, user_id)
    choice = request.POST.get("token", "")
    if choice == "all":
        tokens.revoke_all(user)
        messages.success(request, f"No token of {user.username} works any more.")
    elif choice.isdecimal() and len(choice) < 19:
        tokens.revoke(user, int(choice))
        messages.success(request, "The token no longer works.")
    else:
        raise Refusal("Choose a token to revoke.")
    return redirect("person", user.pk)


@login_required
@require_http_methods(["GET", "POST"])
def delete_person(request: SignedInRequest, user_id: int) -> HttpResponse:
    user = _find_person(request, user_id)
    form = DeleteForm(request, user)
    if form.delete_if_valid():
        messages.success(request, f"The account {user.username} is deleted.")
        return redirect("people")
    return render(request, "account/delete.html", {"form": form, "person": user})
