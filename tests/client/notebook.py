"""Running the site's notebook without Jupyter."""

from tests import cast


def run_notebook(contest, person, site):
    """Run every cell but the one that installs the client."""
    notebook = (
        cast.browser(person).get(f"/c/{contest.slug}/starter.ipynb", headers={"host": site.address}).json()
    )
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and not cell["source"].startswith("%pip"):
            exec(cell["source"], names)
