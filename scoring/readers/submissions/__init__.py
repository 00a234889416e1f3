"""Reading a submission's rows, in whatever form they come. The tasks judge if they are the right ones."""

from scoring.readers.submissions.predicted_rows import read_rows, rows_of_frame
from scoring.readers.submissions.rows import Expected, Rows

__all__ = ["Expected", "Rows", "read_rows", "rows_of_frame"]
