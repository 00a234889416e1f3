"""A scored upload's predictions, kept as they were parsed, so that no later reader can change a result.

They follow from the upload and the public files alone. The raw file stays for its receipt and the bundle.
"""

from competition import storage
from competition.models import Submission
from competition.services.files import uploads
from scoring.folder.split_folder import Predictions, SplitFolder
from scoring.folder.stored_predictions import read_predictions, write_predictions


def store(submission: Submission, predictions: Predictions) -> dict[str, object]:
    """Store a claimed submission's predictions beside its raw file, and return the fields that record them."""
    submission.parsed_in_claim = submission.claims
    with storage.scratch() as scratch:
        write_predictions(predictions, scratch / "predictions")
        stored = uploads.store_with_checksum(submission.predictions_file, scratch / "predictions")
    return {"parsed_in_claim": submission.claims, "predictions_sha256": stored.sha256}


def load(folder: SplitFolder, submission: Submission) -> Predictions:
    """Return the predictions of a submission that has been scored before."""
    if not submission.predictions_file:  # an earlier release scored it
        return folder.read_submission(storage.local_path(submission.file), accepted=True)
    name, sha256 = submission.predictions_file, submission.predictions_sha256
    complaint = f"the stored file {name} is not the one that submission {submission.pk} had"
    return read_predictions(uploads.verified_path(name, sha256, complaint), folder)
