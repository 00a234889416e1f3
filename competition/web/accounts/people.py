"""The administrator's pages: everyone's role, reset links and deletion."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from competition.models import User
from competition.services import accounts
from competition.services.errors import Forbidden, Refusal
from competition.web.accounts.profile import DeleteForm
from competition.web.pages import url_for_others

_ROLES = {
    accounts.PARTICIPANT: "Can enter competitions.",
    accounts.ORGANISER: "Can also create competitions.",
    accounts.ADMINISTRATOR: "Organises every competition and manages accounts. Their entries are unranked.",
}


def _require_administrator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise Forbidden("Only administrators manage accounts.")


def _person(request: HttpRequest, user_id: int) -> User:
    _require_administrator(request)
    return get_object_or_404(User, pk=user_id)


@login_required
@require_GET
def people(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    query = request.GET.get("q", "").replace("\0", "").strip()
    matches = Q(username__icontains=query) | Q(full_name__icontains=query) | Q(student_id=query)
    found = User.objects.filter(matches).order_by("-is_superuser", "-may_create", "username")
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    rows = [(person, accounts.role_of(person)) for person in page]
    return render(request, "account/people.html", {"page": page, "rows": rows, "query": query})


def _show(request: HttpRequest, person: User, reset_link: str = "") -> HttpResponse:
    context = {"person": person, "role": accounts.role_of(person), "roles": _ROLES, "reset_link": reset_link}
    return render(request, "account/person.html", context)


@login_required
@require_http_methods(["GET", "POST"])
def person(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _person(request, user_id)
    if request.method == "GET":
        return _show(request, user)
    try:
        accounts.set_role(user, request.POST.get("role", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("person", user.pk)
    messages.success(request, f"The role of {user.username} is now {accounts.role_of(user)}.")
    return redirect("home" if user == request.user and not user.is_superuser else "people")


@login_required
@never_cache
@require_POST
def reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _person(request, user_id)
    return _show(request, user, url_for_others(request) + accounts.reset_path(user))


@login_required
@require_http_methods(["GET", "POST"])
def delete_person(request: HttpRequest, user_id: int) -> HttpResponse:
    user = _person(request, user_id)
    form = DeleteForm(request, user)
    if form.deletes():
        messages.success(request, f"The account {user.username} is deleted.")
        return redirect("people")
    return render(request, "account/delete.html", {"form": form, "person": user})
