"""Charts drawn on the server as SVG, and coloured by `holdout/charts.css`.

Marks are placed by percentages and text is sized by the page, so a chart is legible on a phone too.
"""

from competition.web.charts.bars import bar_chart, share_chart
from competition.web.charts.plots import line_chart, scatter_chart
from competition.web.charts.shapes import Axis, Bar, Point, Rule, Series

__all__ = [
    "Axis",
    "Bar",
    "Point",
    "Rule",
    "Series",
    "bar_chart",
    "line_chart",
    "scatter_chart",
    "share_chart",
]
