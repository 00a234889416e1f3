"""The check of accessibility skips work, and must still find what is wrong."""

import pytest

pytestmark = pytest.mark.browser

PAGE = '<html lang="en"><title>A page</title><main><h1>A page</h1>{}</main>'


@pytest.mark.parametrize(
    ("sound", "faulty", "finding"),
    [
        ("<button>Send</button>", "<button></button>", "button-name"),
        ('<input aria-label="Name">', '<input aria-label="">', "label"),
        ("<p>Text</p>", '<p style="color: #eee">Text</p>', "color-contrast"),
    ],
)
def test_a_fault_is_found_in_a_page_that_passed_without_it(new_page, accessible, sound, faulty, finding):
    page = new_page()
    page.set_content(PAGE.format(sound))
    accessible(page)
    page.set_content(PAGE.format(faulty))
    with pytest.raises(AssertionError, match=finding):
        accessible(page)
