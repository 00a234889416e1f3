"""Filling in a page's form as a browser would, hidden and untouched fields included."""

from html import unescape
from html.parser import HTMLParser

from django.urls import reverse
from django.utils.html import strip_tags


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self._open = [], None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name = None if "disabled" in attrs else attrs.get("name")
        if tag == "form":
            self.forms.append({})
        elif tag in ("select", "textarea"):
            self._open = name and (tag, name)
        elif tag == "option" and self._open:
            if "selected" in attrs or self._open[1] not in self.forms[-1]:
                self.forms[-1][self._open[1]] = [attrs["value"]]
        elif tag == "input" and name:
            tick = attrs.get("type") in ("checkbox", "radio")
            if "checked" in attrs or not tick:
                self._send(name, attrs.get("value", "on" if tick else ""))

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self._send(self._open[1], data.removeprefix("\n"))

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None

    def _send(self, name, value):
        self.forms[-1].setdefault(name, []).append(value.replace("\n", "\r\n"))


def fields(response, having):
    """What a browser would send from the form that has the named field."""
    parser = _Forms()
    parser.feed(response.text)
    return next(form for form in parser.forms if having in form)


def address(route, contest, *arguments):
    return reverse(f"organiser:{route}", args=[contest.slug, *arguments])


def words(response):
    return " ".join(unescape(strip_tags(response.text)).split())


def confirm(client, question):
    """Press Confirm on the page that a form has led to."""
    request = question.wsgi_request
    return client.post(request.get_full_path(), fields(question, "confirmed"), follow=True)
