import hashlib
from dataclasses import replace

import pytest

from scoring.results.commitment import Rules, compute_commitment, new_salt

CHECKSUMS = {"secret/test.csv": "cc", "public/training.csv": "aa", "secret/quiz.csv": "bb"}
RULES = Rules("rmse", 2, "plain")


def test_the_commitment_is_the_hash_of_the_documented_text():
    text = (
        '{"files":{"public/training.csv":"aa","secret/quiz.csv":"bb","secret/test.csv":"cc"},'
        '"rules":{"decimals":4,"finals":2,"leaderboard":"plain","metric":"rmse",'
        '"tie_rule":"earlier-submission"},"salt":"00","scheme":"holdout-commitment-1"}'
    )
    assert compute_commitment("00", CHECKSUMS, RULES) == hashlib.sha256(text.encode()).hexdigest()


def test_the_salt_each_file_and_each_rule_change_the_commitment():
    others = [compute_commitment("01", CHECKSUMS, RULES)]
    others += [compute_commitment("00", CHECKSUMS | {name: "dd"}, RULES) for name in CHECKSUMS]
    changes = [{"metric": "mae"}, {"finals": 1}, {"leaderboard": "ladder"}]
    others += [compute_commitment("00", CHECKSUMS, replace(RULES, **change)) for change in changes]
    assert len({compute_commitment("00", CHECKSUMS, RULES), *others}) == 8


def test_secrets_that_are_never_revealed_stay_out_of_the_commitment():
    assert compute_commitment("00", CHECKSUMS | {"secret/users.csv": "ee"}, RULES) == compute_commitment(
        "00", CHECKSUMS, RULES
    )


def test_a_commitment_without_the_test_key_is_refused():
    with pytest.raises(ValueError, match=r"secret/test\.csv"):
        compute_commitment("00", {"secret/quiz.csv": "bb"}, RULES)


def test_salts_are_fresh_256_bit_values():
    first, second = new_salt(), new_salt()
    assert first != second
    assert len(bytes.fromhex(first)) == 32
