"""Reads a million result rows and ranks their configurations, beside pandas, from CSV and from Parquet.

The times of `doe` are those of the whole process; those of pandas leave out Python's start and imports.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from common import DOE, Usage, header, row, run

FACTORS = "optimizer,batch,rate,dropout,layers,activation"

WRITE = """
import sys
import numpy as np, pandas as pd
folder, factors, rows = sys.argv[1], sys.argv[2].split(","), int(sys.argv[3])
levels = [["adam", "sgd", "rmsprop", "lion"], [16, 32, 64, 128, 256], [1e-4, 1e-3, 1e-2, 1e-1, 1.0],
          [0.0, 0.1, 0.2, 0.3, 0.4], [1, 2, 3, 4], ["relu", "gelu"], range(rows // 4000)]
table = pd.MultiIndex.from_product(levels, names=[*factors, "seed"]).to_frame(index=False)
table["loss"] = 10 + table.dropout + 0.1 * table.layers + np.random.default_rng(0).normal(size=len(table))
table = table.sample(frac=1, random_state=0)
table.to_csv(f"{folder}/results.csv", index=False)
table.to_csv(f"{folder}/semicolons.csv", index=False, sep=";", decimal=",")
table.to_parquet(f"{folder}/results.parquet", index=False)
"""

RANK = """
import sys, time
import pandas as pd, pyarrow.csv, pyarrow.dataset, pyarrow.parquet
path, factors = sys.argv[1], sys.argv[2].split(",")
options = {"sep": ";", "decimal": ","} if "semicolons" in path else {}
began = time.perf_counter()
table = pd.read_parquet(path) if path.endswith("parquet") else pd.read_csv(path, engine="pyarrow", **options)
ranking = table.groupby(factors).loss.agg(["mean", "std"])
ranking["ucl"] = ranking["mean"] + 1.28 * ranking["std"]
print(ranking.sort_values("ucl").to_csv(), time.perf_counter() - began)
"""


def best_of_three(command: list[str | Path]) -> Usage:
    return min((run(command) for _ in range(3)), key=lambda usage: usage.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, as a child's peak memory starts from its parent's.
        run([sys.executable, "-c", WRITE, folder, FACTORS, str(rows)])
        header("file", "doe, s", "pandas, s", "times as fast", "doe, MB", "pandas, MB")
        for name in ["results.csv", "semicolons.csv", "results.parquet"]:
            path = Path(folder) / name
            ours = best_of_three([DOE, "export", path, "--response", "loss", "--ranking"])
            theirs = best_of_three([sys.executable, "-c", RANK, path, FACTORS])
            winner, expected = (usage.stdout.splitlines()[1].split(",") for usage in (ours, theirs))
            if winner[1:7] != expected[:6]:
                raise SystemExit(f"the winners differ: {winner} and {expected}")
            megabytes = [round(usage.peak_megabytes) for usage in (ours, theirs)]
            working = float(theirs.stdout.split()[-1])
            row(name, ours.seconds, working, working / ours.seconds, *megabytes)


if __name__ == "__main__":
    main()
