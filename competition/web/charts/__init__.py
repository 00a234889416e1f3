"""Charts drawn on the server as SVG, and coloured by `holdout/charts.css`.

Marks are placed by percentages and text is sized by the page, so a chart is legible on a phone too.
A `tone` names a colour of the stylesheet: "first", "second", "third", "fourth", "muted" or "target",
or that of a set: "training", "probe", "quiz" or "test". By default it is the next of the first four.
"""
