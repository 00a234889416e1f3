"""Altered copies are flagged, and honest neighbours are not."""

import io

import numpy as np
import pandas as pd
import pytest

import scoring
from competition import storage
from competition.models import Submission
from competition.services.queue import leases
from competition.services.results import flagging
from competition.services.submissions import baselines, judging
from tests import cast

pytestmark = pytest.mark.django_db


def flagged(contest):
    flags = flagging.find_flags(cast.fresh(contest))
    return [[row.pk for row in flag.submissions] for flag in flags if flag.kind != "implausible"]


def altered(text, how, seed=0):
    frame, rng = pd.read_csv(io.StringIO(text)), np.random.default_rng(seed)
    values = frame.iloc[:, -1].to_numpy(float)
    changed = np.where(rng.random(len(values)) < 0.01, values.mean(), values)
    frame[frame.columns[-1]] = changed if how == "rows" else values + rng.normal(0, 0.01, len(values))
    return frame.to_csv(index=False)


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_copies_with_some_rows_changed_or_with_noise_are_flagged_after_the_first(task):
    contest = cast.competition(task=task)
    people, text = (
        [cast.join(contest, name) for name in ("ann", "bob", "cat", "dan")],
        cast.predictions(contest),
    )
    files = (text, altered(text, "rows"), altered(text, "noise"), cast.predictions(contest))
    sent = [cast.submit(contest, person, content=file).pk for person, file in zip(people, files, strict=True)]
    cast.submit(contest, people[0], content=altered(text, "noise", 1))  # the first team's own, again
    assert flagged(contest) == [sent[:3]]
    page = cast.browser(cast.user("root", is_superuser=True)).get("/c/prize/manage/").text
    assert "by ann (first)" in page and "by bob (the same in " in page
    assert f"by cat ({'the same' if task == 'topn' else 'close'} in " in page
    cast.merge(contest, *people[:2])
    assert flagged(contest) == [[sent[0], sent[2]]]


def test_independently_seeded_models_are_not_flagged():
    contest = cast.competition()
    training, pairs = (
        pd.read_csv(cast.split_file(contest, f"public/{name}.csv")) for name in ("training", "qualifying")
    )
    for seed in range(4):
        guesses = scoring.ReferenceModel("mf", seed=seed, regularisation=4).fit(training).predict(pairs)
        text = pairs[["user", "item"]].assign(prediction=guesses).to_csv(index=False)
        assert cast.submit(contest, cast.join(contest, f"team{seed}"), content=text).quiz_score
    assert flagged(contest) == []


def test_what_is_near_a_baseline_is_left_out_even_if_that_comes_later():
    contest = cast.competition(seed=None)
    ann, bob, handed_out = cast.join(contest, "ann"), cast.join(contest, "bob"), cast.predictions(contest)
    starter = storage.local_path(contest.submissions.get(team__model="bias").file).read_text()
    for text in (starter, handed_out):
        sent = [cast.submit(contest, person, content=altered(text, "rows")).pk for person in (ann, bob)]
    assert flagged(contest) == [sent]
    baselines.add(contest, "olga", "Handed out", cast.upload(handed_out))
    cast.work()
    assert flagged(contest) == []


def test_the_first_is_who_sent_first_whoever_is_scored_first():
    contest = cast.competition()
    text = cast.predictions(contest)
    first = cast.send(contest, cast.join(contest, "ann"), text)
    second = cast.send(contest, cast.join(contest, "bob"), altered(text, "noise"))
    judging.score(leases.claim_first(Submission.objects.filter(pk=second.pk)))
    cast.work()
    assert flagged(contest) == [[first.pk, second.pk]]
