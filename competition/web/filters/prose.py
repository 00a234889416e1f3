"""Markdown. Raw HTML stays text, and an image becomes a link, since nothing loads from another host."""

from collections.abc import Sequence
from functools import lru_cache

import nh3
from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

register = template.Library()

_TAGS = "a blockquote br code em h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr ul"
_ATTRIBUTES = {
    "a": {"href", "title"},
    "ol": {"start"},
    "td": {"class"},
    "th": {"class"},
    "pre": {"tabindex"},
    "table": {"tabindex"},
}


def _fit_the_page(state: StateCore) -> None:
    headings = [token for token in state.tokens if token.type in ("heading_open", "heading_close")]
    top = min((int(token.tag[1]) for token in headings), default=1)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) - top + 3, 6)}"  # below the page's own two levels
    for token in state.tokens:
        if token.attrs.get("style") == "text-align:right":
            token.attrs["class"] = "num"
        if token.type == "table_open":
            token.attrs["tabindex"] = "0"


def _image_as_link(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    address = tokens[index].attrs["src"]
    return format_html('<a href="{}">{}</a>', address, tokens[index].content or address)


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_parser.core.ruler.push("fit_the_page", _fit_the_page)
_parser.add_render_rule("image", _image_as_link)


@lru_cache(maxsize=64)
def _render(text: str) -> str:
    # What scrolls sideways must be within the keyboard's reach.
    html = _parser.render(text).replace("<pre>", '<pre tabindex="0">')
    return nh3.clean(
        html,
        tags=set(_TAGS.split()),
        attributes=_ATTRIBUTES,
        url_schemes={"http", "https", "mailto"},
        link_rel="noopener noreferrer nofollow",
    )


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_render(str(text)))


@register.filter
def sentence(message: str) -> str:
    """Give a message a capital letter, unless it begins with a name such as training.csv."""
    return message[0].upper() + message[1:] if message.partition(" ")[0].isalpha() else message
