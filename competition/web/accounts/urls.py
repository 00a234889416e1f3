"""The routes about accounts."""

from allauth.account import urls as allauth_urls
from django.urls import include, path

from competition.web.accounts import people, profile, setup

# Sign-in by code or by phone, and reauthentication, are not used, so their pages are not served.
_FROM_ALLAUTH = {
    "account_login",
    "account_logout",
    "account_signup",
    "account_inactive",
    "account_email",
    "account_email_verification_sent",
    "account_confirm_email",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

urlpatterns = [
    path("setup/<str:code>/", setup.setup, name="setup"),
    path("accounts/", profile.profile, name="profile"),
    path("accounts/tokens/", profile.list_tokens, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", profile.revoke_token, name="revoke_token"),
    path("accounts/delete/", profile.delete_account, name="delete_account"),
    path("accounts/password/reset/", setup.reset_password, name="account_reset_password"),
    path("accounts/", include([route for route in allauth_urls.urlpatterns if route.name in _FROM_ALLAUTH])),
    path("people/", people.people, name="people"),
    path("people/<int:user_id>/", people.person, name="person"),
    path("people/<int:user_id>/reset-link/", people.reset_link, name="reset_link"),
    path("people/<int:user_id>/delete/", people.delete_person, name="delete_person"),
]
