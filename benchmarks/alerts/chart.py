"""Plots delay, and crises caught, against false alerts."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.alerts.drills import CAUGHT_WITHIN_MINUTES, DrillScore

_OURS, _THEIRS = "#d1342f", "#555555"
_MIN_FALSE_A_WEEK = 0.02  # a logarithmic axis has no zero


def draw(ours: dict[float, DrillScore], theirs: list[DrillScore], path: Path) -> None:
    """Save the chart. `ours` is keyed by sensitivity."""
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    delay, caught = figure.subplots(1, 2, sharex=True)
    for scores, style, colour, label in (
        (theirs, "o", _THEIRS, "ElastAlert 2 spike rule, each setting of the grid"),
        (list(ours.values()), "o-", _OURS, "Goodword, by sensitivity (the star is the default)"),
        ([ours[1.0]], "*", _OURS, None),
    ):
        false = [max(score.false_a_week, _MIN_FALSE_A_WEEK) for score in scores]
        delays = [
            s.median_delay_minutes if math.isfinite(s.median_delay_minutes) else math.nan for s in scores
        ]
        size = 16 if style == "*" else 4
        delay.plot(false, delays, style, color=colour, markersize=size, label=label)
        caught.plot(false, [100 * score.caught for score in scores], style, color=colour, markersize=size)
    delay.set(ylabel="median delay, minutes", ylim=(0, CAUGHT_WITHIN_MINUTES))
    delay.set_title("Delay (none where half or more are missed)", loc="left", fontsize=10)
    caught.set(ylabel="crises caught, %", ylim=(0, 100))
    caught.set_title("Caught within two hours", loc="left", fontsize=10)
    for panel in (delay, caught):
        panel.set(xscale="log", xlabel="false alerts a brand-week")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=100)
