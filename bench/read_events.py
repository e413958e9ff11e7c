"""Reads a run's events with TensorBoard's own reader, and compares them with its history.csv.

usage: "$(bench/install-peers)/tf/bin/python" bench/read_events.py RUN
"""
import csv
import math
import sys
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

run = Path(sys.argv[1])
with open(run / "history.csv", encoding="utf-8") as file:
    history = list(csv.DictReader(file))
events = EventAccumulator(str(run), {"scalars": 0}).Reload()
columns = [name for name in history[0] if name != "epoch"]
assert sorted(events.Tags()["scalars"]) == sorted(columns), events.Tags()
for name in columns:
    for scalar, row in zip(events.Scalars(name), history, strict=True):
        assert scalar.step == int(row["epoch"]), (name, scalar)
        assert math.isclose(scalar.value, float(row[name]), rel_tol=1e-6, abs_tol=1e-30), (name, scalar)
print(f"TensorBoard reads {len(history)} epochs of {', '.join(columns)}, as in history.csv")
