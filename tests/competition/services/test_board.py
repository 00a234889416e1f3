import random

import pytest

from competition.models import Submission, Team
from competition.services.entrants import admission, eligibility
from competition.services.queue import leases
from competition.services.submissions import boards, judging
from tests import cast

pytestmark = pytest.mark.django_db


def entrants(contest, **options):
    return [(row.rank, row.team) for row in boards.page(contest, **options).rows if not row.baseline]


@pytest.mark.parametrize(("task", "seed"), [("rating", 0), ("rating", 1), ("rating", 2), ("sampled", 3)])
def test_whatever_order_scoring_ends_in_the_board_is_a_plain_sort_of_each_teams_best(task, seed):
    rng = random.Random(seed)
    contest = cast.competition(task=task)
    players = [cast.join(contest, f"player{n}") for n in range(6)]
    files = [cast.predictions(contest, noise, seed=seed) for noise in (0.5, 0.7, 0.9, 1.1, 1.3)]
    sent = {cast.send(contest, rng.choice(players), rng.choice(files)).pk for _ in range(20)}
    claimed = [leases.claim_first(judging.waiting()) for _ in sent]
    rng.shuffle(claimed)
    for submission in claimed:
        judging.score(submission)

    sign = -1 if task == "sampled" else 1
    scored = [(sign * s.quiz_score, s.pk, s.team.name) for s in Submission.objects.filter(pk__in=sent)]
    expected = list(dict.fromkeys(team for *_, team in sorted(scored)))
    assert entrants(contest) == list(enumerate(expected, 1))

    records, best = [], float("inf")
    for score, _, team in sorted(scored, key=lambda row: row[1]):
        if score < best:
            best = score
            records.append((sign * score, team))
    assert [row[1:] for row in boards.records(contest)] == records


def test_digits_beyond_the_fourth_do_not_break_a_tie():
    contest = cast.competition()
    answers = cast.rows(contest, "secret/quiz.csv") + cast.rows(contest, "secret/test.csv")
    for name, error in (("earlier", 0.50004), ("later", 0.49996)):
        lines = [f"{r['user']},{r['item']},{float(r['rating']) + error}\n" for r in answers]
        cast.submit(contest, cast.join(contest, name), content="user,item,prediction\n" + "".join(lines))
    rows = boards.page(contest).rows[:2]
    assert [(row.team, row.score) for row in rows] == [("earlier", 0.5), ("later", 0.5)]
    reference = next(row.score for row in boards.page(contest).rows if row.team == "bias")
    assert rows[0].improvement == pytest.approx(1 - 0.5 / reference)
    assert entrants(cast.close_and_reveal(contest)) == [(1, "earlier"), (2, "later")]


def test_organisers_and_references_are_shown_but_not_ranked_on_any_page():
    organiser = cast.user("organiser")
    contest = cast.competition(organiser=organiser)
    for person, noise in (("first", 0.1), (organiser, 0.2), ("second", 0.3), ("third", 3)):
        cast.submit(contest, cast.join(contest, person), noise)
    expected = [
        (1, "first"),
        (None, "organiser"),
        (2, "second"),
        (None, "bias"),
        (None, "mean"),
        (3, "third"),
    ]
    for state in (contest, cast.close_and_reveal(contest)):
        one_by_one = [boards.page(state, offset=n, limit=1).rows[0] for n in range(6)]
        assert [(row.rank, row.team) for row in one_by_one] == expected
        assert boards.place(state, Team.objects.get(name="second"), boards.current_board(state)).position == 2


def test_becoming_an_organiser_unranks_for_good():
    contest = cast.competition(organiser=cast.user("organiser"))
    player = cast.join(contest, "player")
    cast.submit(contest, player)
    outsider = cast.user("outsider")
    for person in (player, outsider):
        admission.add_organiser(contest, "organiser", person.username)
        admission.remove_organiser(contest, "organiser", person)
    cast.submit(contest, cast.join(contest, outsider), 2)
    assert entrants(contest) == [(None, "player"), (None, "outsider")]


def test_a_disqualified_team_leaves_the_board_and_its_records_until_reinstated():
    contest = cast.competition()
    cheat, honest = cast.join(contest, "cheat"), cast.join(contest, "honest")
    cast.submit(contest, cheat, 0.1)
    cast.submit(contest, honest, 0.8)
    eligibility.disqualify(cast.team_of(contest, cheat), "organiser", "Used the source data")
    assert entrants(contest) == [(1, "honest")]
    assert [team for *_, team in boards.records(contest)] == ["honest"]
    eligibility.reinstate(cast.team_of(contest, cheat), "organiser")
    assert entrants(contest) == [(1, "cheat"), (2, "honest")]


def test_a_score_that_is_not_finite_does_not_rank(monkeypatch):
    contest = cast.competition()
    monkeypatch.setattr("scoring.metrics.Evaluation.value", lambda self, name: float("inf"))
    scored = cast.submit(contest, cast.join(contest, "player"))
    assert (scored.quiz_score, entrants(contest)) == (None, [])


def test_a_page_takes_the_same_queries_however_many_teams_there_are(django_assert_num_queries):
    contest = cast.competition()
    for size in (1, 8):
        for n in range(size):
            cast.submit(contest, cast.join(contest, f"player{size}-{n}"))
        with django_assert_num_queries(3):
            boards.page(contest)
