"""What the API's answers look like."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from competition.models import Competition, Submission
from competition.services.files.stored_splits import Download
from competition.services.results import statements

_BYTES = {"*/*": {"schema": {"type": "string", "format": "binary"}}}
DOWNLOAD: dict[str, Any] = {
    "responses": {
        200: {"description": "The file", "content": _BYTES},
        206: {"description": "The part named in the Range header", "content": _BYTES},
        416: {"description": "The range lies beyond the end of the file"},
    }
}


def upload(**fields: Any) -> dict[str, Any]:
    """Describe a form with a file by hand: in a signature, it would be read before the sender's limit is known."""
    properties = {"file": {"type": "string", "format": "binary"}, **fields}
    form = {"type": "object", "required": ["file"], "properties": properties}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}}}}


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def from_row(cls, row: object, derived: dict[str, Any]) -> Self:
        """Fill the fields that are not `derived` from the row's attributes of the same names."""
        stored = {name: getattr(row, name) for name in cls.model_fields if name not in derived}
        return cls.model_validate(stored | derived)


class Asked(BaseModel):
    """A JSON body. A field that it does not have is a mistake, and is not ignored."""

    model_config = ConfigDict(extra="forbid")


# Text that a database can store.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
# What a route that changes something can refuse with.
REFUSALS = (400, 403, 409)


class Error(Answer):
    detail: str


def answers(success: object, *refusals: int, status: int = 200) -> dict[int, Any]:
    """Return a route's responses: its success, its own refusals, and those that any route can give."""
    return {status: success} | dict.fromkeys((401, 404, 422, 503, *refusals), Error)


class CompetitionOut(Answer):
    slug: str
    title: str
    state: Literal["draft", "open", "closed", "revealed"] = Field(
        description="`draft` until the opening time"
    )
    task: str
    metric: str
    higher_is_better: bool
    extra_metrics: list[str]
    leaderboard: str
    entry: str
    description: str
    rules: str
    time_zone: str
    opens_at: datetime | None
    closes_at: datetime | None
    daily_limit: int = Field(description="0 means no limit")
    total_limit: int = Field(description="0 means no limit")
    max_team_size: int
    max_finals: int
    target_improvement: float | None
    last_call_at: datetime | None
    commitment: str | None
    forum_url: str
    requires_details: bool = Field(description="To join, an account needs a full name and a student id")
    hand_in_megabytes: int = Field(description="For a team's files together; 0 means that none are taken")
    hand_ins_due_at: datetime | None = Field(description="null means at the close")
    archived_at: datetime | None

    @classmethod
    def of(cls, competition: Competition) -> Self:
        derived = {
            "state": competition.state.value,
            "higher_is_better": competition.headline.higher_is_better,
            "commitment": competition.commitment or None,
        }
        return cls.from_row(competition, derived)


class SettingsIn(Asked):
    """Only the fields that are sent change. null clears a date, the target or the last call."""

    title: Text = ""
    description: Text = ""
    rules: Text = ""
    forum_url: Text = ""
    entry: Literal["public", "link", "approval", "roster", "domain"] = "public"
    mail_domains: Text = ""
    requires_details: bool = False
    daily_limit: int = 0
    total_limit: int = 0
    max_team_size: int = 1
    max_finals: int = 1
    time_zone: Text = "UTC"
    opens_at: AwareDatetime | None = None
    closes_at: AwareDatetime | None = None
    merger_deadline: AwareDatetime | None = None
    hand_in_megabytes: int = 0
    hand_ins_due_at: AwareDatetime | None = None
    auto_reveal: bool = False
    target_improvement: float | None = Field(None, description="A fraction: 0.1 is 10%")
    last_call_days: int | None = None
    winner_needs_target: bool = False


class Me(Answer):
    username: str


class ClientOut(Answer):
    wheel: str = Field(description="The address to give to `pip install`")


class Joined(Answer):
    status: Literal["joined", "awaiting approval"]
    team: str | None


class FileOut(Answer):
    name: str
    size: int
    sha256: str
    compressed_name: str | None
    compressed_size: int | None

    @classmethod
    def of(cls, file: Download) -> Self:
        copy = file.compressed
        return cls.from_row(
            file, {"compressed_name": copy and copy.name, "compressed_size": copy and copy.size}
        )


class QuotaOut(Answer):
    """A null count means no limit."""

    left: int | None
    left_today: int | None
    left_in_total: int | None
    resets_at: datetime


class TeamOut(Answer):
    name: str
    standing: str
    members: list[str]
    quota: QuotaOut
    baselines_beaten: list[str] = Field(description="The named baselines that its shown quiz score beats")
    closes_at: datetime | None = Field(description="With any extension")
    hand_ins_due_at: datetime | None = Field(description="With any extension")
    notices: list[str] = Field(
        default=[], description="What others' acts did to the team, until dismissed on the site"
    )


class StatementOut(Answer):
    statement: dict[str, Any]
    signature: str


class StatementsOut(Answer):
    """Keep this file: `holdout verify --receipt` takes it."""

    commitment: str | None
    terms: dict[str, Any] | None = Field(
        description="What the commitment is the hash of, with the public key"
    )
    statements: list[StatementOut]

    @classmethod
    def of(cls, competition: Competition) -> Self:
        derived = {"terms": statements.terms(competition), "statements": statements.public(competition)}
        return cls.model_validate(derived | {"commitment": competition.commitment or None})


class SubmissionOut(Answer):
    """This is the upload's receipt. Keep it: `holdout verify --receipt` takes it."""

    id: int
    competition: str
    team: str
    status: Literal["queued", "scoring", "scored", "invalid", "failed"]
    quiz_score: float | None
    test_score: float | None = Field(description="null until the reveal")
    quiz_extras: dict[str, float | None]
    held_back: bool = Field(description="The Ladder found no significant improvement")
    error: str | None
    notes: list[str]
    hints: list[str] = Field(description="What is likely wrong, if the score is bad")
    message: str
    final: bool = Field(description="Chosen by the team or, after the reveal, counted as a final")
    late: bool
    file_name: str
    size: int
    sha256: str
    received_at: datetime
    duplicate: bool = Field(description="This upload repeated an earlier file, and this is that submission")
    statement: dict[str, Any] | None = Field(
        description="What was signed: `id`, `sha256`, `size` and the time"
    )
    signature: str | None = Field(description="null in a competition that opened before receipts were signed")

    @classmethod
    def of(cls, row: Submission, *, duplicate: bool = False) -> Self:
        derived = {
            "competition": row.competition.slug,
            "team": row.team.name,
            "status": str(row.status),
            "error": row.error or None,
            "final": row.chosen or row.is_final,
            "received_at": row.created_at,
            "duplicate": duplicate,
            **(row.link.to_json() if hasattr(row, "link") else {"statement": None, "signature": None}),
        }
        return cls.from_row(row, derived)


class RowOut(Answer):
    """The fields from `quiz_rank` on are filled on the test board only."""

    rank: int | None = Field(description="null for a reference model or an organiser's team")
    team: str
    score: float
    baseline: bool
    improvement: float | None = Field(description="Over the reference, as a fraction of it")
    extras: dict[str, float | None]
    entries: int
    submitted_at: datetime
    quiz_rank: int | None
    low: float | None
    high: float | None
    first_share: float | None
    tied_with_winner: bool = Field(description="It cannot be ruled out of first place")
    rank_low: int | None = Field(
        description="The best rank that cannot be ruled out, at 95% for all teams at once"
    )
    rank_high: int | None


class BoardOut(Answer):
    board: Literal["quiz", "test"]
    metric: str
    total: int = Field(description="Rows on the whole board; page through them with offset and limit")
    offset: int
    reference: float | None
    target: float | None
    rows: list[RowOut]


class EventOut(Answer):
    at: datetime
    actor: str
    action: str
    detail: str
