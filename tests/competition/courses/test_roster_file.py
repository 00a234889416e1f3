"""A roster as people really save it reads as a clean one does, or is refused with the line and the cause."""

import io
import random
from dataclasses import astuple

import openpyxl
import pytest

from competition.services.entrants import roster_file
from scoring.data.errors import InputError

CLEAN = "email,name,student_id\nzoe@example.edu,Zoë Öst,00123\nli@example.edu,Li Wu,04567\n"
STUDENTS = [("zoe@example.edu", "Zoë Öst", "00123", "", ""), ("li@example.edu", "Li Wu", "04567", "", "")]


def read(desk, content):
    return roster_file.read_roster(desk.file("roster", content))


def students(desk, content):
    return [astuple(student)[1:] for student in read(desk, content).students]


def workbook(*rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "a mark": CLEAN.encode("utf-8-sig"),
    "capitals and spaces": CLEAN.replace("zoe@example.edu", " ZOE@Example.EDU ").replace("Li Wu", "Li  Wu"),
    "a title": "Recommender systems, autumn\n\n" + CLEAN.replace(",", ";"),
    "titles in cells": "Course:,RS 101,\nE-mail:,lecturer@example.edu,\n,,\n" + CLEAN + ",,\n",
    "ids kept from Excel": CLEAN.replace("00123", '"=""00123"""'),
    "Moodle": "First name,Last name,ID number,Institution,Email address\n"
    "Zoë,Öst,00123,U,zoe@example.edu\nLi,Wu,04567,U,li@example.edu\n",
    "German": "#;Name;Vorname;Matrikel-Nr.;E-Mail-Adresse\n"
    "1;Öst;Zoë;00123;zoe@example.edu\n2;Wu;Li;04567;li@example.edu",
    "French": "Prénom;Nom de famille;Numéro d’identification;Adresse de courriel;Groupes\n"
    "Zoë;Öst;00123;zoe@example.edu;-\nLi;Wu;04567;li@example.edu;Aucun groupe\n",
    "Spanish": "Nombre,Apellido(s),Número de ID,Dirección de correo\n"
    "Zoë,Öst,00123,zoe@example.edu\nLi,Wu,04567,li@example.edu\n",
    "a system's own id, and no teams": "Student Name,Student ID,Student SIS ID,Email,Groups\n"
    "Zoë Öst,1,00123,zoe@example.edu,No groups\nLi Wu,2,04567,li@example.edu,n/a\n",
    "a row number beside the id": "ID,Student,Student Number,Mail\n1,Zoë Öst,00123,zoe@example.edu\n"
    "2,Li Wu,04567,li@example.edu\n",
    "a workbook": workbook(["RS 101", "Autumn"], [], *(line.split(",") for line in CLEAN.splitlines())),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_students(desk, form):
    assert students(desk, FORMS[form]) == STUDENTS


def test_any_order_of_columns_and_any_separator_gives_the_same_students(desk):
    rng, rows = random.Random(0), [line.split(",") for line in CLEAN.splitlines()]
    for _ in range(20):
        order, mark, quote = rng.sample(range(3), 3), rng.choice(",;\t|"), rng.choice(["", '"'])
        text = "".join(mark.join(quote + row[at] + quote for at in order) + "\n" for row in rows)
        assert students(desk, text) == STUDENTS


def test_addresses_alone_will_do_and_a_team_has_one_spelling(desk):
    assert students(desk, "E-mail address\na@example.edu\nb@example.edu\n")[1] == (
        "b@example.edu",
        "",
        "",
        "",
        "",
    )
    text = "email,login,group\na@example.edu,a,Red\nb@example.edu,,red\n"
    assert [row[3:] for row in students(desk, text)] == [("a", "Red"), ("", "Red")]


def test_a_row_that_a_comma_has_moved_into_an_empty_last_column_is_doubted(desk):
    found = read(desk, "email,name,student id,team\na@example.edu,Wu, Li,007,\nb@example.edu,Bo,008,\n")
    assert "line 2: the student id 'Li' has no digit" in " ".join(found.notes)


def test_ids_that_a_workbook_holds_as_numbers_are_read_whole_and_doubted(desk):
    found = read(
        desk, workbook(["email", "student id"], ["a@example.edu", 123], ["b@example.edu", 20456789012])
    )
    assert [student.student_id for student in found.students] == ["123", "20456789012"]
    assert "leading zeros" in found.notes[-1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("li@example.edu", "li"), "line 3: 'li' is not an e-mail address"),
        (CLEAN.replace("li@example.edu", ""), "line 3: the e-mail address is empty"),
        (
            "Title\n" + CLEAN.replace("li@", "ZOE@"),
            "line 4: the e-mail address 'zoe@example.edu' is also on line 3",
        ),
        (CLEAN.replace("04567", "00123"), "line 3: the student id '00123' is also on line 2"),
        (CLEAN.replace("04567", "2.04E+11"), "line 3: a spreadsheet has rounded the student id"),
        (CLEAN.replace("Li Wu", "Wu, Li"), "line 3"),
        (CLEAN.replace("Li Wu", "x" * 151), "line 3: the name is longer than the limit of 150"),
        (CLEAN.partition("\n")[2], "no line names a column of e-mail addresses"),
        (CLEAN.replace("name", "E-mail"), "both 'email' and 'E-mail' could be the e-mail address"),
        ("email,team\na@example.edu,a\u202eb\n", "line 2"),
        ("email,name\n", "a header but no rows"),
        pytest.param(
            "email\n" + "".join(f"s{n}@example.edu\n" for n in range(10_001)),
            "limit of 10,000",
            id="too many",
        ),
    ],
)
def test_a_bad_roster_gets_the_line_and_the_cause(desk, text, words):
    with pytest.raises(InputError) as refusal:
        read(desk, text)
    assert words in str(refusal.value)
