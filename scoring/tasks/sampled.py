"""Ranking of sampled candidates, as in Neural Collaborative Filtering."""

from scoring.tasks.shapes.candidates import CandidateTask


class Sampled(CandidateTask):
    name = "sampled"
    title = "Ranking of sampled candidates"
    summary = "Find each user's latest item among a sample of items that the user has never seen."
    submission_help = (
        "One row for every candidate in qualifying.csv, in any order, with a score. "
        "A higher score ranks first, and only the order within a user counts."
    )
    default_metric = "ndcg@10"
    caveat = (
        "Sampled metrics can order models differently from a ranking of the full catalogue: beating a few "
        "sampled negatives is an easier job. Choose the topn task to find the best full ranking."
    )


TASK = Sampled()
