"""Mail in tests: `inbox` for what people would read, and a real SMTP server that can misbehave."""

import asyncio
import email
import email.policy
import re
import threading

import pytest
from aiosmtpd.controller import Controller
from django.core import mail

from competition.services.queue import mail_delivery
from harness.backing import free_port

SITE = "http://cup.example.org"


@pytest.fixture
def with_mail(settings):
    settings.HAS_MAIL = True
    settings.PUBLIC_URL = SITE
    settings.ACCOUNT_SIGNUP_FIELDS = [*settings.ACCOUNT_SIGNUP_FIELDS, "email"]


def deliver():
    """Do what the mail worker would."""
    while mail_delivery.deliver_next():
        pass


def inbox(address):
    deliver()
    return [message for message in mail.outbox if message.to == [address]]


def link_in(message):
    """Return the path of the message's first link."""
    return re.search(r"https?://[^/\s]+(/\S+)", message.body)[1]


class SmtpServer:
    """Listens on 127.0.0.1, and does what `behaviour` says."""

    def __init__(self):
        self.behaviour = "delivers"
        self.received = []
        self.is_hanging = threading.Event()
        self.port = free_port()
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        while self.behaviour == "hangs":
            self.is_hanging.set()
            await asyncio.sleep(0.02)
        if address.startswith("nobody@"):
            return "550 5.1.1 No such mailbox"
        if self.behaviour == "defers":
            return "451 4.7.1 Try again later"
        if self.behaviour == "drops":
            server.transport.abort()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if self.behaviour == "refuses":
            return f"554 5.7.1 Spam: {message.get_content().splitlines()[0]}"
        self.received.append(message)
        if self.behaviour == "drops before saying that it has it":
            server.transport.abort()
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return "421 Going down" if self.behaviour == "spoils the goodbye" else "221 Bye"
