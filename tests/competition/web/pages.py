"""Reading a page as a person would."""

import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile

HTMX = {"HX-Request": "true"}


def words(markup):
    """The text of a response or a piece of HTML, with single spaces."""
    markup = markup if isinstance(markup, str) else markup.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def rows(response):
    """The text of each row of a page's table."""
    body = response.text.partition("<tbody>")[2].partition("</tbody>")[0]
    return [words(row) for row in re.findall(r"<tr.*?</tr>", body, re.DOTALL)]


def upload(client, content, *, name="mine.csv", headers=None, follow=False, **fields):
    file = SimpleUploadedFile(name, content.encode())
    return client.post("/c/prize/submit/", {"file": file, **fields}, headers=headers, follow=follow)
