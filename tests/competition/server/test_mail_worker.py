import pytest

from harness import RATINGS
from harness.ledger import frozen
from harness.processes import wait_for
from tests.live import Server
from tests.mailing import SITE, SmtpServer

pytestmark = pytest.mark.live


def post_form(client, path, **fields):
    client.get(path)
    return client.post(path, data=fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})


def test_a_hanging_mail_server_delays_no_other_work_and_a_busy_job_worker_delays_no_mail(tmp_path):
    with SmtpServer() as smtp:
        env = {"HOLDOUT_EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "HOLDOUT_PUBLIC_URL": SITE}
        heartbeat = tmp_path / "heartbeat"
        with Server(tmp_path, env=env | {"HOLDOUT_HEARTBEAT_FILE": heartbeat}).start() as server:
            server.manage_all(("create_competition", "cup", RATINGS), users=["ann"])
            ann, password = server.client("ann"), "a long test password"
            ann.post("/api/v1/competitions/cup/join")
            sample = ann.get("/api/v1/competitions/cup/files/sample_submission.csv").raise_for_status()
            details = {"username": "bob", "email": "bob@example.org", "password1": password}
            post_form(server.client(), "/accounts/signup/", **details, password2=password)

            smtp.behaviour = "hangs"
            with frozen(server, "jobs"):  # as deaf as during a long split
                answer = post_form(server.client(), "/accounts/password/reset/", email="bob@example.org")
                assert answer.status_code == 302
                wait_for(smtp.is_hanging.is_set, "the mail worker to call")
                heartbeat.unlink(missing_ok=True)
                assert server.scored(ann, server.submit(ann, "cup", sample.content))["status"] == "scored"
                wait_for(heartbeat.exists, "a sweep")

                assert smtp.received == []
                smtp.behaviour = "delivers"
                [message] = wait_for(lambda: smtp.received, "the reset mail")
                assert f"{SITE}/accounts/password/reset/key/" in message.get_content()
