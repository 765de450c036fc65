"""Plots a backtest: volume and negative rate over time, with the incidents shaded."""

from pathlib import Path

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from goodword.detection.backtest import Incident
from goodword.detection.counts import Counts
from goodword.domain.errors import GoodwordError
from goodword.domain.times import DAY_MS, HOUR_MS

_COLOURS = {"negative_spike": "#d1342f", "reputation_dip": "#e69f00", "volume_surge": "#2b7bba"}
_MAX_POINTS = 1500


def plot_backtest(history: list[Counts], incidents: list[Incident], brand: str, path: Path) -> None:
    """Save the plot in the format that the path's suffix names."""
    first_ms, end_ms = history[0].start_ms, history[-1].end_ms
    row_ms = history[-1].width_ms
    bin_ms = row_ms * -(-(end_ms - first_ms) // (row_ms * _MAX_POINTS))
    bins = [(counts.start_ms - first_ms) // bin_ms for counts in history]
    total = np.bincount(bins, [counts.total for counts in history])
    scored = np.bincount(bins, [counts.scored for counts in history])
    negative = np.bincount(bins, [counts.negative for counts in history])
    # Matplotlib counts dates in days since 1970.
    days = (first_ms + bin_ms * np.arange(len(total))) / DAY_MS

    figure = Figure(figsize=(13, 6.5 if scored.any() else 4), layout="constrained")
    panels = figure.subplots(2 if scored.any() else 1, sharex=True, squeeze=False)[:, 0]
    panels[0].plot(days, total * HOUR_MS / bin_ms, color="#333333", linewidth=0.7)
    panels[0].set_ylabel("posts an hour")
    panels[0].set_title(brand, loc="left", parse_math=False)
    if scored.any():
        share = np.divide(negative, scored, out=np.full(len(scored), np.nan), where=scored > 0)
        panels[1].plot(days, share, ".", color="#333333", markersize=2)
        panels[1].set_ylabel("negative share")
        panels[1].yaxis.set_major_formatter(PercentFormatter(1))
    shades = {}
    for incident in incidents:
        kind = incident.opened.kind
        panel = panels[0 if kind == "volume_surge" else 1]
        span_days = incident.opened.extent.since_ms / DAY_MS, (incident.resolved_ms or end_ms) / DAY_MS
        shades[kind] = panel.axvspan(*span_days, color=_COLOURS[kind], alpha=0.3, linewidth=0)
        panel.axvline(incident.opened.at_ms / DAY_MS, color=_COLOURS[kind], linewidth=0.8)
    if shades:
        figure.legend(shades.values(), shades, loc="outside upper right", ncols=3, frameon=False)
    locator = AutoDateLocator()  # type: ignore[no-untyped-call]
    panels[-1].xaxis.set_major_locator(locator)
    panels[-1].xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    panels[-1].set_xlabel("UTC")
    try:
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise GoodwordError(f"can't draw {path}: {error}") from error
