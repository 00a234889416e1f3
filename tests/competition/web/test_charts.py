import math
import random
import re
from datetime import UTC, datetime, timedelta
from functools import partial
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest

from competition.web.charts.bars import Bar, bar_chart, share_chart
from competition.web.charts.scales import Axis
from competition.web.charts.series import Rule, Series, series_chart

scatter_chart = partial(series_chart, style="dot")


def found(chart, tag, kind=""):
    return [each for each in ElementTree.fromstring(chart).iter(tag) if kind in each.get("class", "")]


def places(chart, tag, kind, *names):
    return [tuple(float(each.get(name).rstrip("%")) for name in names) for each in found(chart, tag, kind)]


def ticks(chart, anchor):
    return [each.text for each in found(chart, "text") if each.get("text-anchor") == anchor]


def test_points_are_placed_in_proportion():
    chart = scatter_chart("t", [Series("s", [(0, 0), (5, 2), (10, 10)])])
    assert places(chart, "circle", "", "cx", "cy") == [(0, 100), (50, 80), (100, 0)]
    assert ticks(chart, "end") == ["0", "2", "4", "6", "8", "10"]


def test_a_log_axis_spaces_powers_of_ten_evenly_and_leaves_out_zero():
    chart = scatter_chart("t", [Series("s", [(0, 1), (1, 1), (100, 1), (10_000, 1)])], x=Axis(log=True))
    assert places(chart, "circle", "", "cx") == [(0,), (50,), (100,)]
    assert ticks(chart, "middle") == ["1", "10", "100", "1k", "10k"]


def test_a_step_holds_its_value_to_the_edge():
    chart = series_chart("t", [Series("s", [(0, 10), (5, 0)])], x=Axis(high=10), style="step")
    assert found(chart, "path")[0].get("d") == "M0.00 0.00H50.00V100.00H100"


def test_the_axis_reaches_a_rule_and_the_legend_names_it():
    rules = [Rule("Target", 0.8, "target"), Rule("Unknown", None)]
    chart = series_chart("t", [Series("s", [(0, 1.0), (1, 0.9)])], rules=rules)
    assert places(chart, "line", "chart-rule", "y1") == [(100,)]
    assert "Target 0.8000" in chart
    assert "Unknown" not in chart


def test_a_time_axis_is_read_in_its_zone():
    start = datetime(2030, 1, 1, 13, tzinfo=UTC)
    points = [(start, 1), (start + timedelta(hours=4), 2)]
    chart = series_chart("t", [Series("s", points)], x=Axis("Time", zone=ZoneInfo("Asia/Tokyo")))
    assert ticks(chart, "middle") == ["22:00", "23:00", "2 Jan", "01:00", "02:00"]


def test_bars_and_shares_are_in_proportion():
    bars = [Bar("a", 10), Bar("b", 40)]
    assert places(bar_chart("t", bars), "rect", "", "y", "height") == [(75, 25), (0, 100)]
    assert places(share_chart("t", bars), "rect", "", "x", "width") == [(0, 20), (20, 80)]


def test_text_stays_text():
    name = '"><script>&'
    series, bars = [Series(name, [(0, 1, name)])], [Bar(name, 1)]
    for chart in (
        series_chart(name, series, x=Axis(name), y=Axis(name), rules=[Rule(name, 1)]),
        scatter_chart(name, series),
        bar_chart(name, bars, x_label=name),
        share_chart(name, bars),
    ):
        assert not found(chart, "script")
        assert found(chart, "figcaption")[0].text == name


def test_thinning_keeps_the_outlier():
    rng = random.Random(1)
    points = [(index, rng.random()) for index in range(20_000)]
    points[12_345] = (12_345, 10)
    scatter, line = (draw("t", [Series("s", points)]) for draw in (scatter_chart, series_chart))
    tops = places(scatter, "circle", "", "cy")
    assert (0,) in tops
    assert len(tops) <= 600
    corners = re.findall(r" (\d+\.\d+)", found(line, "path")[0].get("d"))
    assert "0.00" in corners
    assert len(corners) <= 800


@pytest.mark.parametrize("points", [[], [(1, None)], [(1, math.nan)], [(math.inf, 1)]])
def test_without_points_a_chart_says_so(points):
    assert "nothing to plot" in series_chart("t", [Series("s", points)])


def test_any_range_fits_inside_the_plot_with_distinct_ticks():
    rng = random.Random(2)
    start = datetime(1995, 3, 1, tzinfo=UTC)
    for _ in range(300):
        middle, span = rng.choice([0, 0.9, -3, 1e6]), rng.choice([0, 10 ** rng.uniform(-4, 12)])
        seconds = 10 ** rng.uniform(0, 10)
        points = [
            (start + timedelta(seconds=seconds * rng.random()), middle + span * rng.random())
            for _ in range(3)
        ]
        chart = scatter_chart("t", [Series("s", points)])
        assert all(0 <= at <= 100 for dot in places(chart, "circle", "", "cx", "cy") for at in dot)
        assert 2 <= len(set(ticks(chart, "end"))) == len(ticks(chart, "end")) <= 7
        assert 1 <= len(ticks(chart, "middle")) <= 7
