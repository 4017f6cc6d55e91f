"""The saved form of results: arrays and JSON under names of its own, so that the classes behind them may change."""
