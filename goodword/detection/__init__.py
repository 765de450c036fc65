"""The detectors, which use no store, network or clock, and their backtest."""
