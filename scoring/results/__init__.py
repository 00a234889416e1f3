"""From scores to a result that anyone can check: ranks, the Ladder, intervals, commitment and bundle."""
