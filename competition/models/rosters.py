"""A course's list of students."""

from django.db import models

from competition.models.accounts import User
from competition.models.competitions import Competition, random_name


class RosterRow(models.Model):
    """A student as the university lists them. In this competition, their name and id are these and no others."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="roster")
    email = models.CharField(max_length=254)  # in small letters
    full_name = models.CharField(max_length=150, blank=True)
    student_id = models.CharField(max_length=50, blank=True)
    username = models.CharField(max_length=150, blank=True)  # as the file gives it, whether or not it exists
    team = models.CharField(max_length=60, blank=True)

    # The account that has proved to be this student's. Until there is one, the personal link works.
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="roster_rows")
    link_code = models.CharField(max_length=24, default=random_name, unique=True)

    class Meta:
        indexes = [models.Index(fields=["email"], name="roster_by_address")]
        constraints = [
            models.UniqueConstraint(fields=["competition", "user"], name="one_roster_row_a_person")
        ]
