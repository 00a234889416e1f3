"""The routes about accounts."""

from allauth.account import urls as allauth_urls
from django.urls import include, path, re_path

from competition.web.accounts import (
    administration,
    email_address,
    entrance,
    personal_link,
    profile,
    sign_on_pages,
)

# Sign-in by code or by phone, and reauthentication, are not used, so their pages are not served.
_FROM_ALLAUTH = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_confirm_email",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key_done",
}
_SIGN_ON = "accounts/oidc/<slug:provider_id>/login/"

urlpatterns = [
    path("setup/<str:code>/", entrance.set_up, name="setup"),
    path("accounts/", profile.edit_profile, name="profile"),
    path("accounts/tokens/", profile.list_tokens, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", profile.revoke_token, name="revoke_token"),
    path("accounts/delete/", profile.delete_account, name="delete_account"),
    path("accounts/email/", email_address.change_address, name="account_email"),
    path("accounts/confirm-email/", email_address.await_confirmation, name="account_email_verification_sent"),
    path("accounts/signup/", entrance.sign_up, name="account_signup"),
    path("accounts/password/reset/", entrance.ask_for_reset, name="account_reset_password"),
    re_path(
        r"^accounts/password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        entrance.reset_password,
        name="account_reset_password_from_key",
    ),
    path("accounts/stop-news/<str:key>/", profile.stop_news, name="stop_news"),
    path(_SIGN_ON, sign_on_pages.sign_on, {"step": "login"}, name="openid_connect_login"),
    path(f"{_SIGN_ON}callback/", sign_on_pages.sign_on, {"step": "callback"}, name="openid_connect_callback"),
    path("enrol/<slug:link_code>/", personal_link.enrol, name="personal_link"),
    path("accounts/", include([route for route in allauth_urls.urlpatterns if route.name in _FROM_ALLAUTH])),
    path("people/", administration.list_accounts, name="people"),
    path("people/<int:user_id>/", administration.show_or_set_role, name="person"),
    path("people/<int:user_id>/reset-link/", administration.make_reset_link, name="reset_link"),
    path("people/<int:user_id>/tokens/revoke/", administration.revoke_tokens, name="revoke_tokens_of_person"),
    path("people/<int:user_id>/delete/", administration.delete_person, name="delete_person"),
]
