"""Data and constraints. The rules for changing them are in `competition.services`."""

from competition.models.accounts import Attempt, Token, User
from competition.models.competitions import Competition, Entry, Leaderboard, State
from competition.models.forms import SentForm
from competition.models.mail import OutgoingMail
from competition.models.notices import Announcement, Event, Notice
from competition.models.results import Grade, ProgressPrize, Standing
from competition.models.splits import Draft, Split
from competition.models.teams import Invitation, JoinRequest, Membership, Team
from competition.models.work import Job, Leased, Submission

__all__ = [
    "Announcement",
    "Attempt",
    "Competition",
    "Draft",
    "Entry",
    "Event",
    "Grade",
    "Invitation",
    "Job",
    "JoinRequest",
    "Leaderboard",
    "Leased",
    "Membership",
    "Notice",
    "OutgoingMail",
    "ProgressPrize",
    "SentForm",
    "Split",
    "Standing",
    "State",
    "Submission",
    "Team",
    "Token",
    "User",
]
