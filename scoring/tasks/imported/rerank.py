"""Putting given candidates in order, as for a page of search results or of news."""

from scoring.tasks.imported.shapes import ImportedCandidates


class Rerank(ImportedCandidates):
    name = "rerank"
    title = "Reranking"
    summary = "Put each query's candidates in order, the best first."
    submission_help = (
        "All the candidates of every query in qualifying.csv, in your order. Give a row for each, with a score "
        "(the highest is the best) or a rank, or give each query one cell with its candidates separated by spaces."
    )
    default_metric = "ndcg@10"
