from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from competition.web.filters import figures, moments
from competition.web.filters.prose import markdown, sentence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<script>x()</script>", "<p>&lt;script&gt;x()&lt;/script&gt;</p>"),
        ("[a](javascript:x())", "<p>[a](javascript:x())</p>"),
        ("**bold** and `<b>`", "<p><strong>bold</strong> and <code>&lt;b&gt;</code></p>"),
        ("## One\n### Two", "<h3>One</h3>\n<h4>Two</h4>"),
        (
            "![a plot](https://example.org/a.png)",
            '<p><a href="https://example.org/a.png" rel="noopener noreferrer nofollow">a plot</a></p>',
        ),
    ],
)
def test_markdown_fits_the_page_and_loads_nothing(text, expected):
    assert markdown(text).strip() == expected


def test_a_right_aligned_column_needs_no_inline_style():
    table = markdown("| a |\n|--:|\n| 1 |")
    assert '<td class="num">1</td>' in table
    assert "style" not in table


@pytest.mark.parametrize(
    ("show", "value", "expected"),
    [
        (figures.score, 0.9, "0.9000"),
        (figures.score, 0.0, "0.0000"),
        (figures.score, None, "–"),
        (figures.gain, -0.1234, "−12.34%"),
        (figures.gain, -1e-9, "+0.00%"),
        (figures.number, 2817131, "2,817,131"),
        (figures.exact_percent, 0.07, "7%"),
    ],
)
def test_figures_are_written_one_way(show, value, expected):
    assert show(value) == expected


def test_a_message_gets_a_capital_but_a_files_name_does_not():
    assert sentence("line 7: not a number") == "Line 7: not a number"
    assert sentence("items.csv has no such item") == "items.csv has no such item"


def test_a_time_is_readable_without_scripts():
    at = datetime(2030, 7, 1, 1, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    expected = '<time datetime="2030-06-30T23:30:00+00:00" data-as="moment">30 Jun 2030, 23:30 UTC</time>'
    assert moments.moment(at) == expected
