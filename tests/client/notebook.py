"""Reading the site's pages as an entrant, and running its notebook without Jupyter."""

import httpx

from tests import cast


def page(site, person, path):
    return httpx.get(site.url + path, cookies={"sessionid": cast.browser(person).session.session_key})


def run_notebook(contest, person, site):
    """Run every cell but the one that installs the client."""
    names = {}
    for cell in page(site, person, f"/c/{contest.slug}/starter.ipynb").json()["cells"]:
        if cell["cell_type"] == "code" and not cell["source"].startswith("%pip"):
            exec(cell["source"], names)
