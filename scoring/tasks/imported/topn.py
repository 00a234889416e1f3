"""Top-N recommendation, for any kind of query."""

from scoring.tasks.imported.shapes import ImportedFreeLists


class TopN(ImportedFreeLists):
    name = "topn"
    title = "Top-N recommendation"
    summary = "Recommend a ranked list of items for each query."
    submission_help = (
        "A list for every query in qualifying.csv, the best item first: in one cell with spaces between the "
        "items, or as a row for each item with a rank or a score. A list may be empty. A repeated item keeps "
        "its place and earns nothing."
    )
    default_metric = "ndcg@10"
