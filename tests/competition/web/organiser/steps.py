"""What an organiser does in the steps of the set-up."""

from django.core.files.uploadedfile import SimpleUploadedFile

from competition.models import Competition
from competition.services.workers.job_runner import run_next
from tests import cast
from tests.competition.web.organiser.paper import address, fields


def file(content, name="ratings.csv"):
    return SimpleUploadedFile(name, content.encode())


def bring(site, content=None, **more):
    content = cast.ratings_file().read_text() if content is None else content
    site.post("/new/", {"title": "Film night", "file": file(content), **more})
    cast.work()
    return Competition.objects.latest("pk")


def columns(*kept):
    rows = (line.split(",") for line in cast.ratings_file().read_text().splitlines())
    return "".join(",".join(row[index] for index in kept) + "\n" for row in rows)


def correct(site, draft, **changes):
    page = address("ratings", draft)
    answer = site.post(page, fields(site.get(page), "decimal") | changes)
    cast.work()
    return answer if answer.status_code == 200 else site.get(page)


def split(site, draft, query="", **changes):
    page = address("split", draft)
    answer = site.post(page, fields(site.get(page + query), "task") | changes)
    while run_next():  # the job alone: few tests need the reference models' scores
        pass
    return answer
