"""A host cannot change the entries behind the back of an entrant who has kept a receipt and the close."""

import copy
import gzip
import hashlib
import json
import zipfile
from datetime import timedelta
from types import SimpleNamespace

import pytest
import time_machine
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from competition import storage
from competition.models import Competition
from competition.services.results import bundles
from competition.services.setup import lifecycle, rules
from competition.services.submissions import baselines, extensions, milestones
from competition.services.workers import sweep
from scoring.data.errors import InputError
from scoring.results.bundle.verify import verify_bundle
from scoring.results.commitment import committed_files
from tests import cast, plain_verifier
from tests.competition.cli.running import holdout
from tests.plain_verifier import canonical, sha256
from tests.routes import undone

API = "/api/v1/competitions/prize"


def upload(person, content, **fields):
    file = SimpleUploadedFile("p.csv", content.encode())
    return cast.api(person).post(f"{API}/submissions", {"file": file, **fields}).json()


def bundle_of(contest):
    bundles.publish(cast.close_and_reveal(contest), "olga")
    cast.work()
    return storage.local_path(cast.fresh(contest).bundle)


def kinds(contest):
    return list(contest.links.exclude(kind="baseline").order_by("number").values_list("kind", flat=True))


@pytest.fixture(scope="module")
def played(django_db_setup, django_db_blocker):
    """Ann keeps her receipt and the close. Bob's first entry is no final, and Cat has merged into his team."""
    with django_db_blocker.unblock(), undone():
        contest = cast.competition()
        ann, bob, cat = (cast.join(contest, name) for name in ("ann", "bob", "cat"))
        receipt = upload(ann, cast.predictions(contest, 1.1))
        sent = [cast.submit(contest, *each).pk for each in ((bob, 2), (bob, 1.9), (bob, 0.7), (cat, 0.8))]
        cast.merge(contest, bob, cat)
        baselines.remove(baselines.add(contest, "olga", "Gone", cast.upload("x")).team, "olga")
        cast.close(contest)
        statements = cast.api(ann).get(f"{API}/statements").json()
        with zipfile.ZipFile(bundle_of(contest)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        late = upload(ann, cast.predictions(contest), late="true")
        kept = {"receipt": receipt, "statements": statements, "late": late, "members": members, "sent": sent}
        return SimpleNamespace(**kept, key=contest.signing_key, team=cast.team_of(contest, ann).pk)


class Forgery:
    """A bundle in the hands of a host, who has the key."""

    def __init__(self, played, folder):
        self.played, self.folder = played, folder
        self.receipts, self.chain = (
            json.loads(played.members[f"{name}.json"]) for name in ("receipts", "chain")
        )
        self.statements = [link["statement"] for link in self.chain]
        self.spare, self.next = (self.find(self.receipts, number) for number in played.sent[:2])
        self.signed = self.find(self.statements, played.sent[0])

    def find(self, rows, submission):
        return next(row for row in rows if row.get("submission") == submission)

    def sign_afresh(self):
        key, previous = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(self.played.key)), None
        self.chain = []
        for number, statement in enumerate(self.statements, 1):
            statement.update(number=number, previous=previous or statement["commitment"])
            self.chain.append({"statement": statement, "signature": key.sign(canonical(statement)).hex()})
            previous = sha256(canonical(self.chain[-1]))

    def write(self):
        changed = {"receipts.json": json.dumps(self.receipts), "chain.json": json.dumps(self.chain)}
        with zipfile.ZipFile(path := self.folder / "bundle.zip", "w") as archive:
            for name, content in (self.played.members | changed).items():
                archive.writestr(name, content)
        for name in ("receipt", "statements"):
            (self.folder / f"{name}.json").write_text(json.dumps(getattr(self.played, name)))
        return path

    def verify(self):
        return verify_bundle(self.write(), receipts=[self.folder])

    def verify_plainly(self):
        plain_verifier.verify(self.write(), [self.played.receipt, *self.played.statements["statements"]])

    def remove(self):
        self.receipts.remove(self.spare)
        self.statements.remove(self.signed)

    def add(self, place=-2):
        number = self.receipts[-1]["submission"] + 9
        self.receipts.append(self.spare | {"submission": number})
        self.statements.insert(place, self.signed | {"submission": number})

    def add_after_the_close(self):
        self.add(-1)

    def reorder(self):
        for rows in (
            (self.spare, self.next),
            (self.signed, self.find(self.statements, self.next["submission"])),
        ):
            first, second = map(copy.copy, rows)
            rows[0].update(second, submission=first["submission"])
            rows[1].update(first, submission=second["submission"])

    def retime(self):
        self.spare["received_at"] = self.signed["at"] = "2020-01-01T00:00:00.000000+00:00"

    def move(self):
        self.spare.update(team=self.played.team, status="invalid", quiz_score=None)
        self.signed["team"] = self.played.team


def test_both_verifiers_accept_the_honest_bundle(played, tmp_path):
    forgery = Forgery(played, tmp_path)
    forgery.sign_afresh()  # which changes nothing, as Ed25519 is deterministic
    forgery.verify_plainly()
    result = forgery.verify()
    assert (result["own_receipts"], result["own_close"], result["receipts_after_own"]) == (1, True, [])
    assert sha256(canonical(played.statements["terms"])) == result["commitment"]
    assert played.receipt["sha256"] == played.receipt["statement"]["sha256"]


@pytest.mark.parametrize("is_signed_afresh", [False, True])
@pytest.mark.parametrize("act", ["remove", "add", "add_after_the_close", "reorder", "retime", "move"])
def test_both_verifiers_refuse_a_changed_entry_of_another_team(played, tmp_path, act, is_signed_afresh):
    forgery, words = Forgery(played, tmp_path), "leaves out|it was added|contradicts the receipt"
    honest = copy.deepcopy(forgery.chain)
    getattr(forgery, act)()
    forgery.chain = honest
    if is_signed_afresh:
        forgery.sign_afresh()
        words = (
            "was added after the close"
            if "after" in act
            else "contradicts what its host has signed.*the close"
        )
    with pytest.raises(InputError, match=words):
        forgery.verify()
    with pytest.raises(AssertionError):
        forgery.verify_plainly()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda chain: chain.pop(), "stops before the reveal"),
        (lambda chain: chain.pop(3), "the chain is broken at chain.json, entry 4"),
        (lambda chain: chain[3]["statement"].update(size=1), "entry 4: .* is not signed"),
    ],
)
def test_a_chain_must_be_whole(played, tmp_path, change, words):
    change((forgery := Forgery(played, tmp_path)).chain)
    with pytest.raises(InputError, match=words):
        forgery.verify()
    with pytest.raises((AssertionError, InvalidSignature)):
        forgery.verify_plainly()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, None),
        ({"sha256": "0" * 64}, "its 'sha256' is not the one that was signed"),
        ({"id": 99}, "its 'id' is not"),
        ({"received_at": "2020-01-01T00:00:00Z"}, "its 'received_at' is not"),
        ({"signature": "00" * 64}, "is not signed under the commitment"),
        ({"signature": None}, "is not a signed receipt"),
        ({"statement": 7}, "'statement' cannot be 7"),
        ("late", "the receipt of a late submission"),
    ],
)
def test_the_command_takes_the_answer_to_an_upload_unless_it_was_edited(played, tmp_path, change, words):
    path, file = Forgery(played, tmp_path).write(), tmp_path / "mine.json"
    file.write_text(json.dumps(played.late if change == "late" else played.receipt | change))
    ran = holdout("verify", path, "--receipt", file, status=int(bool(words)))
    assert (
        words in ran.err
        if words
        else "1 receipt of yours" in ran.out and "no statement of the close" in ran.out
    )


def test_a_repeat_cannot_be_claimed_for_other_predictions(played, tmp_path):
    forgery = Forgery(played, tmp_path)
    forgery.next["same_as"] = forgery.spare["submission"]
    with pytest.raises(InputError, match=r"is marked as a repeat of .*, which it is not"):
        forgery.verify()


def test_the_clock_and_the_organisers_acts_are_signed_and_explain_later_entries(db, tmp_path):
    start, hour = timezone.now(), timedelta(hours=1)
    with time_machine.travel(start, tick=False) as clock:
        contest = cast.competition(closes_at=start + 2 * hour)
        ann, bob = cast.join(contest, "ann"), cast.join(contest, "bob")
        milestones.add(contest, "olga", "Half", start + hour)
        cast.submit(contest, ann)
        clock.shift(3 * hour)
        (tmp_path / "kept.json").write_bytes(cast.browser(ann).get("/c/prize/receipts.json").content)
        assert kinds(contest) == ["receipt", "milestone", "close"]
        rules.change(contest, "olga", closes_at=start + 4 * hour)
        later = [cast.submit(contest, bob).pk]
        clock.shift(2 * hour)
        sweep.sweep()
        assert kinds(contest)[3:] == ["reopening", "receipt", "close"]
        extensions.grant(cast.team_of(contest, bob), "olga", "close", start + 6 * hour)
        later.append(cast.submit(contest, bob).pk)
        clock.shift(2 * hour)
        result = verify_bundle(path := bundle_of(contest), receipts=[tmp_path / "kept.json"])
    plain_verifier.verify(path, [])
    assert kinds(contest)[6:] == ["extension", "receipt", "reveal"]
    assert (result["receipts_after_own"], [act["kind"] for act in result["acts"]]) == (
        later,
        ["reopening", "extension"],
    )


def test_automatic_finals_differ_though_a_file_came_twice_and_from_two_teams(db):
    contest = cast.competition()
    ann, bob, best = cast.join(contest, "ann"), cast.join(contest, "bob"), cast.predictions(contest, 0.5)
    files = (ann, best), (ann, gzip.compress(best.encode())), (bob, best)
    sent = [cast.submit(contest, person, content=content) for person, content in files]
    other = cast.submit(contest, bob, 1.5)
    cast.merge(contest, ann, bob)
    plain_verifier.verify(path := bundle_of(contest), [])
    assert verify_bundle(path)["verified"] and "only one can become a final" in sent[1].notes[-1]
    assert set(contest.submissions.filter(is_final=True, team__model="")) == {sent[0], other}


def test_a_competition_that_opened_earlier_goes_on_under_its_own_scheme(db, tmp_path):
    contest = cast.competition()
    contest.signing_key = ""
    contest.links.all().delete()
    files = committed_files(contest.split.checksums)
    terms = {"files": files, "rules": lifecycle.judging_rules(contest).to_json(), "salt": contest.salt}
    commitment = hashlib.sha256(canonical(terms | {"scheme": "holdout-commitment-1"})).hexdigest()
    Competition.objects.update(signing_key="", commitment=commitment)
    ann, best = cast.join(contest, "ann"), cast.predictions(contest, 0.5)
    receipt = upload(ann, best)
    cast.submit(contest, ann, content=best + "\n")
    cast.submit(contest, ann, 1.5)
    result = verify_bundle(path := bundle_of(contest), commitment=commitment)
    head = json.loads(zipfile.ZipFile(path).read("bundle.json"))
    assert (receipt["signature"], head["format_version"], "statements" in result) == (None, 1, False)
    assert len(set(contest.submissions.filter(is_final=True, user=ann).values_list("digest"))) == 1
    assert cast.browser(ann).get("/c/prize/receipts.json").status_code == 404
    with pytest.raises(InputError, match="opened before receipts were signed"):
        verify_bundle(path, receipts=[tmp_path])
