"""Reading a list of students, as a university's system exports it."""

import re
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from competition.models import RosterRow
from competition.models.folding import fold
from competition.services.guards import names
from competition.services.guards.errors import Refusal
from scoring.data.errors import InputError
from scoring.data.phrases import shown, shown_names
from scoring.tables import limits
from scoring.tables.cells import Origin, Table, join_pieces
from scoring.tables.names import plain_name
from scoring.tables.opening import stream_table

MAX_STUDENTS = 10_000
MAX_BYTES = 20 * 2**20
FIELDS = ("email", "full_name", "student_id", "username", "team")

# The headings of each column, without case or punctuation, from the surest to the least sure.
_HEADINGS = {
    "email": "e?mail(address|adresse|adres|id)? "
    "(student|university|campus|school|primary|institutional)e?mail(address)? "
    "(adresse)?courriel adressee?mail adressedecourriel (direcciónde)?correo(electrónico)? "
    "e?mail.{1,12} .{1,12}e?mail(address)?",
    "full_name": "fullname (student|display)name name student naam nome",
    "first_name": "(first|given|fore)names? vornamen? prénom voornaam nombre",
    "last_name": "(last|family|sur)name (nach|familien)name nom(defamille)? achternaam apellidos?",
    "student_id": "studentsisid student(id|number|no|nummer)(number)? matr(ikel|iculation)?(nummer|number|nr|no) "
    "matr[ií]cola matrícula n(uméro|o)?d?étudiant sisuserid orgdefinedid (registration|roll|id)(number|no|nummer) "
    "numérodidentification númerodeid sid id",
    "username": "username (sis)?login(id|name)? netid (be)?nutzernamen? anmeldename",
    "team": "team(name)? group(name|s)? gruppen? groupes? grupos? équipe",
}
_LABELS = {"email": "e-mail address", "full_name": "name"} | {
    role: role.replace("_", " ") for role in ("first_name", "last_name", "student_id", "username", "team")
}
# What a team's cell holds, without case or punctuation, for a student who is in none.
_NO_TEAM = re.compile("|na|none|unassigned|no(group|team)s?|defaultgroup|keinegruppen?|aucungroupe")
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+e\+?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    place: str  # such as "line 4"
    email: str
    full_name: str
    student_id: str
    username: str
    team: str


@dataclass(frozen=True)
class RosterFile:
    students: list[Student]
    # How it was read, for the organiser to check.
    notes: list[str]


def read_roster(path: Path) -> RosterFile:
    """Read a roster in any form of table, or refuse it with the line and the cause."""
    pieces: list[Table] = []
    with closing(stream_table(path, Origin(headed=True, is_header=_is_header), (), MAX_BYTES)) as tables:
        for piece in tables:
            columns = _find_columns(piece.header or [])
            piece.refuse_faults()
            pieces.append(piece)
            limits.check_rows(sum(map(len, pieces)), MAX_STUDENTS)
    table = join_pieces(pieces)
    cells = {role: table.text(column).fill_null("").to_list() for role, column in columns.items()}
    students = [
        _student(str(table.where(row)), {role: " ".join(texts[row].split()) for role, texts in cells.items()})
        for row in range(len(table))
    ]
    spellings = {fold(student.team): student.team for student in reversed(students)}
    students = [replace(student, team=spellings[fold(student.team)]) for student in students]
    for field in ("email", "student_id", "username"):
        _require_distinct(students, field)
    return RosterFile(students, [*map(str, table.notes), *_notes(table, columns, students)])


def _columns_of(role: str, header: list[str]) -> list[int]:
    """Return the columns that have the surest of a role's headings."""
    for pattern in _HEADINGS[role].split():
        if found := [at for at, name in enumerate(header) if re.fullmatch(pattern, plain_name(name))]:
            return found
    return []


def _is_header(row: list[str]) -> bool:
    return bool(_columns_of("email", row)) and not any("@" in cell for cell in row)


def _find_columns(header: list[str]) -> dict[str, int]:
    if not _is_header(header):
        raise InputError(
            f"the first line is {shown_names(header)}, and no line names a column of e-mail addresses. "
            "Head that column email, as in email,name,student_id"
        )
    columns: dict[str, int] = {}
    for role in _HEADINGS:
        found = _columns_of(role, header)
        if len(found) > 1:
            first, second = (shown(header[column]) for column in found[:2])
            raise InputError(f"both {first} and {second} could be the {_LABELS[role]}. Rename or remove one")
        if found:
            columns[role] = found[0]
    is_bare = "full_name" in columns and plain_name(header[columns["full_name"]]) in ("name", "naam")
    if is_bare and "first_name" in columns and "last_name" not in columns:  # as in "Name, Vorname"
        columns["last_name"] = columns.pop("full_name")
    if "full_name" in columns:
        return {role: column for role, column in columns.items() if role not in ("first_name", "last_name")}
    return columns


def _student(place: str, cells: dict[str, str]) -> Student:
    values = {field: cells.get(field, "") for field in FIELDS}
    values["email"] = values["email"].lower().removeprefix("mailto:")
    parts = (cells.get(role) for role in ("full_name", "first_name", "last_name"))
    values["full_name"] = " ".join(filter(None, parts))
    if _NO_TEAM.fullmatch(re.sub(r"[\s./()?_–—-]", "", values["team"].lower())):
        values["team"] = ""
    if not values["email"]:
        raise InputError(f"{place}: the e-mail address is empty. Give one, or remove the row")
    try:
        validate_email(values["email"])
        values["team"] = values["team"] and names.clean(values["team"])
    except ValidationError:
        raise InputError(f"{place}: {shown(values['email'])} is not an e-mail address") from None
    except Refusal as refusal:
        raise InputError(f"{place}: {shown(values['team'])} cannot be used. {refusal}") from None
    for field, value in values.items():
        if len(value) > (most := RosterRow._meta.get_field(field).max_length):  # type: ignore[union-attr, operator]
            raise InputError(f"{place}: the {_LABELS[field]} is longer than the limit of {most} characters")
        if "\0" in value:
            raise InputError(f"{place}: the {_LABELS[field]} is not text")
    if _ROUNDED_NUMBER.fullmatch(values["student_id"]):
        raise InputError(
            f"{place}: a spreadsheet has rounded the student id to {shown(values['student_id'])}. "
            "Export the list again, with that column as text"
        )
    # Spreadsheets are kept from dropping an id's zeros by ="007".
    values["student_id"] = re.sub(r'^="(\w+)"$', r"\1", values["student_id"])
    return Student(place, **values)


def _require_distinct(students: list[Student], field: str) -> None:
    first: dict[str, Student] = {}
    for student in students:
        value = getattr(student, field)
        if value and (other := first.setdefault(fold(value), student)) is not student:
            raise InputError(
                f"{student.place}: the {_LABELS[field]} {shown(value)} is also on {other.place}. "
                "Each student needs one row, and one of their own"
            )


def _notes(table: Table, columns: dict[str, int], students: list[Student]) -> list[str]:
    taken = ", ".join(f"{shown(table.name(at))} as the {_LABELS[role]}" for role, at in columns.items())
    notes = [f"read {taken}"]
    if unused := [name for at, name in enumerate(table.header or []) if name and at not in columns.values()]:
        notes.append(f"left out {shown_names(unused)}")
    ids = [student.student_id for student in students if student.student_id]
    if "student_id" in columns and len(ids) < len(students):
        notes.append(f"{len(students) - len(ids):,} of the rows have no student id")
    without_digit = [s for s in students if s.student_id and not re.search(r"\d", s.student_id)]
    if 0 < len(without_digit) < len(ids):
        notes.append(
            f"{without_digit[0].place}: the student id {shown(without_digit[0].student_id)} has no digit, unlike "
            "others. A separator in a name may have moved the columns"
        )
    if "team" in columns and (alone := sum(not student.team for student in students)):
        notes.append(f"{alone:,} of the rows have no team")
    if all(map(str.isdecimal, ids)) and len(set(map(len, ids))) > 1:
        shortest = min(ids, key=len)
        notes.append(
            f"the student ids differ in length, from {shown(shortest)}. If a spreadsheet has dropped leading zeros, "
            "export the list again, with that column as text"
        )
    return notes
