"""Data and constraints. The rules for changing them are in `competition.services`."""

# ruff: noqa: F401

from competition.models.accounts import Attempt, Token, User
from competition.models.competitions import Competition, Entry, Leaderboard, State
from competition.models.evidence import Band, Copy, Link, Sketch
from competition.models.forms import SentForm
from competition.models.hand_ins import HandIn
from competition.models.leased import Job, Submission
from competition.models.mail import OutgoingMail
from competition.models.milestones import Extension, FrozenTeam, Milestone
from competition.models.notices import Announcement, Event, Notice
from competition.models.results import Grade, ProgressPrize, Standing
from competition.models.rosters import RosterRow
from competition.models.splits import Draft, FurtherFile, Split
from competition.models.teams import Invitation, JoinRequest, Membership, Team
