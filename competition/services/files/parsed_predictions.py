"""A scored upload's predictions, kept as they were parsed, so that no later reader can change a result.

They follow from the upload and the public files alone. The raw file stays for its receipt and the bundle.
"""

import logging

from competition import storage
from competition.models import Submission
from competition.services.files import uploads
from competition.services.guards.errors import Unavailable
from scoring.folder.split_folder import Predictions, SplitFolder
from scoring.folder.stored_predictions import read_predictions, write_predictions

log = logging.getLogger(__name__)


def store(submission: Submission, predictions: Predictions) -> None:
    """Store a scored submission's predictions beside its raw file.

    This comes after the score, which would otherwise wait a third longer. If it fails, the raw file serves.
    """
    submission.parsed_in_claim = submission.claims
    try:
        with storage.scratch() as scratch:
            write_predictions(predictions, scratch / "predictions")
            stored = uploads.store_with_checksum(submission.predictions_file, scratch / "predictions")
    except (OSError, Unavailable) as error:
        log.warning("submission %s is kept as its raw file alone: %s", submission.pk, error)
        return
    without_file = Submission.objects.filter(pk=submission.pk, parsed_in_claim=0)
    if not without_file.update(parsed_in_claim=submission.claims, predictions_sha256=stored.sha256):
        storage.discard(stored.name)  # the row is gone, or has been scored again meanwhile


def load(folder: SplitFolder, submission: Submission) -> Predictions:
    """Return the predictions of a submission that has been scored before."""
    if not submission.predictions_file:  # an earlier release scored it, or they were never stored
        return folder.read_submission(storage.local_path(submission.file), accepted=True)
    name, sha256 = submission.predictions_file, submission.predictions_sha256
    complaint = f"the stored file {name} is not the one that submission {submission.pk} had"
    return read_predictions(uploads.verified_path(name, sha256, complaint), folder)
