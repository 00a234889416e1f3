"""Small files of our own making, and one plain view of what was read from them."""

import io
import tarfile
import zipfile

from scoring.data.settings import ReadSettings
from scoring.readers.ratings_file import read_ratings

CLEAN = b"user,item,rating,time\n1,10,4,881250949\n2,10,3.5,891717742\n10,7,0.5,878887116\n"
ROWS = [("1", "10", 4.0, 881250949), ("2", "10", 3.5, 891717742), ("10", "7", 0.5, 878887116)]


def rows_of(ratings):
    nothing = [None] * len(ratings)
    rating = nothing if ratings.rating is None else ratings.rating.tolist()
    time = nothing if ratings.time is None else [t / ratings.ticks_per_second for t in ratings.time.tolist()]
    users, items = ratings.user_ids.gather(ratings.user), ratings.item_ids.gather(ratings.item)
    return list(zip(users, items, rating, time, strict=True))


def pairs(rows):
    return [row[:2] for row in rows]


def saved(folder, content):
    """The name says nothing, as on the server."""
    path = folder / "source"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, **settings):
    ratings, reading = read_ratings(saved(folder, content), ReadSettings(**settings))
    return rows_of(ratings), reading


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def parquet(frame, **options):
    buffer = io.BytesIO()
    frame.write_parquet(buffer, **options)
    return buffer.getvalue()


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
