"""Runs ElastAlert 2's own spike rule. Its pins conflict with ours, so this runs under another Python.

Reads {"series": [[count, ...], ...], "rules": [...]} on stdin. For each rule, writes a line that holds
the minutes at which it matched in each series.
"""

import importlib
import json
import sys
from datetime import UTC, datetime, timedelta


def main() -> None:
    spike_rule = importlib.import_module("elastalert.ruletypes").SpikeRule
    job = json.load(sys.stdin)
    start = datetime(2026, 1, 1, tzinfo=UTC)
    times = [start + timedelta(minutes=minute) for minute in range(max(map(len, job["series"])))]
    for options in job["rules"]:
        matches = []
        for counts in job["series"]:
            timeframe = timedelta(minutes=options["timeframe"])
            rule = spike_rule(options | {"timeframe": timeframe, "spike_type": "up"})
            minutes = []
            for minute, count in enumerate(counts):
                rule.add_count_data({times[minute]: count})
                if rule.matches:
                    minutes.append(minute)
                    rule.matches.clear()
            matches.append(minutes)
        print(json.dumps(matches), flush=True)


if __name__ == "__main__":
    main()
