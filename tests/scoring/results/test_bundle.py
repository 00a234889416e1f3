import hashlib
import json
import random
import zipfile
from datetime import UTC, datetime

import pytest

from scoring.data.errors import InputError
from scoring.results.bundle import write
from scoring.results.bundle.verify import verify_bundle
from scoring.results.bundle.write import write_bundle
from scoring.results.commitment import Rules, compute_commitment
from tests.scoring.tasks.folders import PAIRS, csv, rating_folder, sampled_folder, topn_folder

SALT = "ab" * 32
TEAMS = [
    {"id": 1, "name": "bias", "standing": "reference"},
    {"id": 2, "name": "Åsa", "standing": "ranked"},
    {"id": 3, "name": "Bo", "standing": "ranked"},
    {"id": 4, "name": "Cy", "standing": "disqualified"},
]
# Submission: team, its constant prediction, MAE on quiz (5, 2, 3) and on test (4, 3, 4), chosen, final.
UPLOADS = {
    1: (1, 3, 1.0, 0.6667, False, True),
    2: (3, 4, 1.3333, 0.3333, True, True),
    3: (2, 4, 1.3333, 0.3333, False, True),
    4: (2, 1, 2.3333, None, False, False),
    5: (3, 3, 1.0, None, False, False),
    6: (4, 4, 1.3333, None, True, False),
}
BOARD = [
    {"rank": 1, "team": 3, "submission": 2, "score": 0.3333},
    {"rank": 2, "team": 2, "submission": 3, "score": 0.3333},
    {"rank": None, "team": 1, "submission": 1, "score": 0.6667},
]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def constant(value):
    return csv("user,item,prediction", [(*pair, value) for pair in PAIRS]).encode()


def arguments(root, rules, uploads=UPLOADS, board=BOARD):
    files = {path.relative_to(root).as_posix(): sha256(path.read_bytes()) for path in root.glob("*/*")}
    receipts, finals = [], {}
    for number, (team, content, quiz, test, chosen, final) in uploads.items():
        data = content if isinstance(content, bytes) else constant(content)
        (root / str(number)).write_bytes(data)
        receipts.append(
            {"submission": number, "team": team, "sha256": sha256(data), "size": len(data)}
            | {"received_at": datetime(2020, 1, number, tzinfo=UTC), "status": "scored", "quiz_score": quiz}
            | {"chosen": chosen, "final": final, "test_score": test}
        )
        if final:
            finals[number] = lambda number=number: root / str(number)
    return {
        "locate": lambda name: root / name,
        "checksums": files | {"secret/user_ids.csv": "00"},
        "salt": SALT,
        "rules": rules,
        "competition": {"slug": "prize"},
        "teams": TEAMS,
        "receipts": receipts,
        "finals": finals,
        "board": board,
        "events": [{"at": "2020-01-01T00:00:00Z", "actor": "Olga", "action": "opened", "detail": ""}],
    }


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    root = tmp_path_factory.mktemp("split")
    rating_folder(root)
    return arguments(root, Rules("mae", 1, "plain"))


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, given):
    path = tmp_path_factory.mktemp("bundle") / "bundle.zip"
    write_bundle(path, **given)
    return path


def members(bundle):
    with zipfile.ZipFile(bundle) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    return {name: json.loads(data) if "/" not in name else data for name, data in found.items()}


def repack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def test_a_true_bundle_verifies_against_the_published_commitment(bundle, given):
    commitment = compute_commitment(SALT, given["checksums"], given["rules"])
    result = verify_bundle(bundle, commitment=f" {commitment.upper()}\n")
    assert (result["commitment"], result["commitment_given"], result["finals"]) == (commitment, True, 3)
    assert [(row["rank"], row["team"]) for row in result["board"]] == [(1, "Bo"), (2, "Åsa"), (None, "bias")]


def test_the_unpacked_folder_verifies_too(bundle, tmp_path):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert verify_bundle(tmp_path / "unpacked")["commitment_given"] is False


def test_the_bundle_holds_the_answers_and_finals_but_no_other_secret(bundle):
    files = members(bundle)
    assert {name for name in files if name.startswith(("secret", "finals"))} == {
        *("secret/quiz.csv", "secret/test.csv", "finals/1.csv", "finals/2.csv", "finals/3.csv")
    }
    assert "secret/user_ids.csv" not in files["bundle.json"]["checksums"]


def change_answer(files):
    files["secret/test.csv"] = files["secret/test.csv"].replace(b"3,7,4", b"3,7,5")


def change_answer_and_checksum(files):
    change_answer(files)
    files["bundle.json"]["checksums"]["secret/test.csv"] = sha256(files["secret/test.csv"])


def change_prediction(files):
    files["finals/3.csv"] = files["finals/3.csv"].replace(b"2,12,4", b"2,12,3")


def change_prediction_and_receipt(files):
    change_prediction(files)
    files["receipts.json"][2]["sha256"] = sha256(files["finals/3.csv"])


def change_score_everywhere(files):
    files["receipts.json"][2]["test_score"] = files["board.json"][1]["score"] = 0.3334


def break_tie_the_other_way(files):
    first, second, last = files["board.json"]
    files["board.json"] = [second | {"rank": 1}, first | {"rank": 2}, last]


def setting(name, *path):
    def change(files):
        target = files[name]
        for step in path[:-2]:
            target = target[step]
        target[path[-2]] = path[-1]

    return change


CHANGES = {
    "an answer": (change_answer, "secret/test.csv differs from the file that was committed to"),
    "an answer and its checksum": (change_answer_and_checksum, "the commitment differs"),
    "a prediction": (change_prediction, "the predictions in finals/3.csv differ from those on the receipt"),
    "a prediction and its receipt": (
        change_prediction_and_receipt,
        "the test score of submission 3 of team 'Åsa' differs: the bundle has 0.3333, but its predictions "
        "score 0.0",
    ),
    "a score in its last digit": (change_score_everywhere, "the test score of submission 3"),
    "a score in a further digit": (setting("receipts.json", 2, "test_score", 0.33331), "the test score of"),
    "a quiz score": (setting("receipts.json", 1, "quiz_score", 1.2), "the quiz score of submission 2"),
    "a hidden quiz score": (
        setting("receipts.json", 1, "quiz_score", None),
        "the quiz score of submission 2",
    ),
    "a score on the board": (setting("board.json", 0, "score", 0.3), "the score of team 'Bo' differs"),
    "a rank": (setting("board.json", 1, "rank", 1), "the rank of team 'Åsa' differs: the board has 1"),
    "a ranked reference": (setting("board.json", 2, "rank", 3), "the rank of team 'bias' differs"),
    "the tie": (break_tie_the_other_way, "the ranks differ: row 1 of the board has team 'Åsa'"),
    "a row less": (lambda files: files["board.json"].pop(), "the board leaves out team 'bias'"),
    "a row more": (lambda files: files["board.json"].append(BOARD[0] | {"team": 4}), "row 4 of the board"),
    "a choice": (setting("receipts.json", 1, "chosen", False), "the finals of team 'Bo' differ"),
    "a disqualification": (setting("teams.json", 2, "standing", "disqualified"), "the finals of team 'Bo'"),
    "a stray test score": (setting("receipts.json", 3, "test_score", 0.1), "4 has a test score but is not"),
    "the metric": (setting("bundle.json", "rules", "metric", "rmse"), "and rules (metric rmse, 1 finals"),
    "the finals": (setting("bundle.json", "rules", "finals", 2), "the commitment differs"),
    "the tie rule": (setting("bundle.json", "rules", "tie_rule", "later"), "the rule 'tie_rule' differs"),
    "the salt": (setting("bundle.json", "salt", "00"), "the commitment differs"),
    "a newer format": (setting("bundle.json", "format_version", 3), "format version 3, and this Holdout"),
    "a final less": (lambda files: files.pop("finals/2.csv"), "lacks the file of final submission 2"),
    "a final more": (lambda files: files.update({"finals/4.csv": b"1"}), "no receipt marks it as a final"),
    "a key less": (lambda files: files.pop("secret/quiz.csv"), "the bundle lacks secret/quiz.csv"),
    "a public file less": (lambda files: files.pop("public/qualifying.csv"), "lacks public/qualifying.csv"),
    "a public file more": (lambda files: files.update({"public/a.csv": b"1"}), "commitment does not cover"),
    "a repeated key": (lambda files: files.update({"teams.json": b'[{"id":1,"id":2}]'}), "repeats a key"),
    "a repeated receipt": (setting("receipts.json", 3, "submission", 5), "2 entries with submission 5"),
    "an unknown team": (setting("board.json", 0, "team", 9), "board.json names team 9, which is not in"),
    "an unknown rule": (setting("bundle.json", "rules", "keys", 1), "but this format has no such rule"),
    "a field less": (lambda files: files["teams.json"][1].pop("name"), "teams.json, entry 2 lacks 'name'"),
    "a rule less": (lambda files: files["bundle.json"]["rules"].pop("finals"), "json, rules lacks 'finals'"),
    "text for a number": (setting("receipts.json", 0, "size", "7"), "entry 1: 'size' cannot be \"7\""),
    "a fraction for an id": (setting("teams.json", 0, "id", 1.0), "teams.json, entry 1: 'id' cannot be 1.0"),
    "true for a score": (setting("board.json", 0, "score", True), "entry 1: 'score' cannot be true"),
    "a number for true": (setting("receipts.json", 0, "final", 1), "entry 1: 'final' cannot be 1"),
    "a list for a standing": (setting("teams.json", 0, "standing", []), "entry 1: 'standing' cannot be []"),
    "no checksum": (setting("bundle.json", "checksums", "a", None), "json, checksums: 'a' cannot be null"),
    "a list for an entry": (setting("events.json", 0, []), "events.json, entry 1 is not an object"),
    "an object for a list": (lambda files: files.update({"board.json": {}}), "does not hold a list"),
    "an endless score": (setting("board.json", 0, "score", float("inf")), "Infinity is not a finite number"),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_is_refused_and_named(bundle, tmp_path, what):
    change, message = CHANGES[what]
    files = members(bundle)
    change(files)
    with pytest.raises(InputError) as caught:
        verify_bundle(repack(tmp_path / "b.zip", files))
    assert message in str(caught.value)


def test_fields_that_the_format_does_not_know_are_no_fault(bundle, tmp_path):
    files = members(bundle)
    for record in (files["bundle.json"], files["receipts.json"][0], files["board.json"][0]):
        record.update(keys=[1], model_dump=None)
    assert verify_bundle(repack(tmp_path / "b.zip", files))["board"][0]["team"] == "Bo"


@pytest.mark.parametrize(("commitment", "message"), [("0" * 64, "you gave 0000"), ("", "64 hexadecimal")])
def test_a_wrong_commitment_is_refused(bundle, commitment, message):
    with pytest.raises(InputError, match=message):
        verify_bundle(bundle, commitment=commitment)


def test_on_the_ladder_a_chosen_final_may_have_no_quiz_score(tmp_path):
    rating_folder(tmp_path / "split")
    uploads = {1: (2, 3, 1.0, None, False, False), 2: (2, 4, None, 0.3333, True, True)}
    board = [{"rank": 1, "team": 2, "submission": 2, "score": 0.3333}]
    write_bundle(
        tmp_path / "b.zip", **arguments(tmp_path / "split", Rules("mae", 1, "ladder"), uploads, board)
    )
    assert verify_bundle(tmp_path / "b.zip")["finals"] == 1


@pytest.mark.parametrize(
    ("make", "metric", "upload", "quiz", "test", "left_out"),
    [
        (rating_folder, "mae", 4, 1.3333, 0.3333, ["probe", "training"]),
        (rating_folder, "tail_mae", 4, 1.3333, 0.5, ["probe"]),
        (sampled_folder, "mrr@3", b"1\n2\n3\n3\n2\n1\n", 0.5, 1.0, ["probe", "probe_candidates", "training"]),
        (topn_folder, "mrr@3", b"user,items\n1,12 30\n2,7 30 12\n3,30\n", 0.5, 0.5, []),
    ],
)
def test_large_public_files_are_held_only_where_scoring_reads_them(
    tmp_path, monkeypatch, make, metric, upload, quiz, test, left_out
):
    monkeypatch.setattr(write, "_SMALL_FILE", 0)
    make(tmp_path / "split")
    board = [{"rank": 1, "team": 2, "submission": 1, "score": test}]
    given = arguments(
        tmp_path / "split", Rules(metric, 2, "plain"), {1: (2, upload, quiz, test, False, True)}, board
    )
    write_bundle(tmp_path / "b.zip", **given)
    assert verify_bundle(tmp_path / "b.zip")["files_not_included"] == [f"public/{n}.csv" for n in left_out]


def test_a_competition_without_entries_verifies(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_SMALL_FILE", 0)
    rating_folder(tmp_path / "split")
    write_bundle(tmp_path / "b.zip", **arguments(tmp_path / "split", Rules("mae", 2, "plain"), {}, []))
    assert verify_bundle(tmp_path / "b.zip")["board"] == []


def test_a_stored_file_that_has_changed_is_not_packed(tmp_path, given):
    finals = given["finals"] | {3: given["finals"][1]}
    with pytest.raises(InputError, match=r"finals/3\.csv no longer has its recorded SHA-256"):
        write_bundle(tmp_path / "b.zip", **given | {"finals": finals})


ODD = [None, True, -1, 2, 10**12, 10**400, 0.5, float("nan"), "", "\ud800", [], [[]], {}, {"a": 1}]


def places(value):
    keys = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def test_a_damaged_bundle_verifies_unharmed_or_is_refused(bundle, tmp_path):
    rng, whole, board = random.Random(0), bundle.read_bytes(), verify_bundle(bundle)["board"]
    damaged, refused = tmp_path / "b.zip", 0
    for turn in range(160):
        at = rng.randrange(len(whole))
        if turn % 2:
            damaged.write_bytes(rng.choice([whole[:at], whole[:at] + rng.randbytes(1) + whole[at + 1 :]]))
        else:
            files = members(bundle)
            parent, key = rng.choice(list(places(files)))
            parent[key] = rng.choice(ODD)
            repack(damaged, files)
        try:
            assert [row["score"] for row in verify_bundle(damaged)["board"]] == [
                row["score"] for row in board
            ]
        except InputError:
            refused += 1
    assert refused > 80


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": {}}, "manifest.json is damaged"),
        ({"counts": {"training": 10**12, "probe": 4, "qualifying": 6}}, "training.csv is damaged"),
        ({"metric_settings": {"half_life": "long"}}, "manifest.json is damaged"),
        ({"task": "chess"}, "unknown task"),
        ({"format_version": 3}, "format version 3"),
    ],
)
def test_nonsense_in_a_committed_manifest_is_refused(tmp_path, change, message):
    manifest = rating_folder(tmp_path / "split").path("public/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    write_bundle(tmp_path / "b.zip", **arguments(tmp_path / "split", Rules("tail_mae", 1, "plain")))
    with pytest.raises(InputError, match=message):
        verify_bundle(tmp_path / "b.zip")
