"""A scored upload's predictions, kept as they were parsed, so that no later reader can change a result.

They follow from the upload and the public files alone. The raw file stays for its receipt and the bundle.
"""

from competition import storage
from competition.models import Submission
from competition.models.competitions import random_name
from competition.services.files import uploads
from scoring.folder.split_folder import Predictions, SplitFolder


def store(folder: SplitFolder, submission: Submission, predictions: Predictions) -> uploads.Stored:
    """Store predictions beside the raw file, so that the two are deleted together. Each attempt has its own name."""
    with storage.scratch() as scratch:
        folder.save_predictions(predictions, scratch / "predictions")
        return uploads.keep(f"{submission.file}.{random_name()}.parsed", scratch / "predictions")


def load(folder: SplitFolder, submission: Submission) -> Predictions:
    """Return the predictions of a submission that has been scored before."""
    if not submission.predictions_file:  # an earlier release scored it
        return folder.read_submission(storage.local_path(submission.file), accepted=True)
    name, sha256 = submission.predictions_file, submission.predictions_sha256
    complaint = f"the stored file {name} is not the one that submission {submission.pk} had"
    return folder.load_predictions(uploads.verified_path(name, sha256, complaint))
