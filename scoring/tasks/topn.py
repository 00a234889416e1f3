"""Top-N recommendation."""

from scoring.tasks.shapes.free_lists import ListTask


class TopN(ListTask):
    name = "topn"
    title = "Top-N recommendation"
    summary = "Recommend a ranked list to each user, from the whole catalogue."
    submission_help = (
        "A list for every user in qualifying.csv: one row for each recommended item of items.csv, rank 1 "
        "being the best. Items that the user has in training.csv or probe.csv are dropped, and places left "
        "empty count as wrong, so list at least as many items as the metric's K, such as 10 for nDCG@10. "
        "A list may hold 1,000 items, or as few as 100 when there are more than 50,000 users."
    )
    default_metric = "ndcg@10"


TASK = TopN()
