"""An example of a metric that a package offers to Holdout."""

import polars as pl


def purchase_score(queries: pl.DataFrame) -> pl.Series:
    """A session with an empty list earns 0. Any other earns b plus its Jaccard index if it buys, and else −b.

    b is the share of the scored sessions that buy.
    """
    listed, right = pl.col("listed").list, pl.col("right").list
    buys = right.len() > 0
    jaccard = listed.set_intersection("right").list.len() / listed.set_union("right").list.len()
    earned = (
        pl.when(listed.len() == 0).then(0.0).when(buys).then(buys.mean() + jaccard).otherwise(-buys.mean())
    )
    return queries.select(earned).to_series()
