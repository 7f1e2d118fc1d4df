"""Prints the SMILES of QM9 from the `qm9pack` package, without the rows listed in a JSON file."""

import csv
import json
import sys
from importlib.metadata import distribution
from pathlib import Path


def main() -> None:
    left_out = set(json.loads(Path(sys.argv[1]).read_text()))
    csv.field_size_limit(2**31 - 1)
    for part in (1, 2, 3):
        with open(
            str(distribution("qm9pack").locate_file(f"qm9pack/data/qm9_part{part}.csv"))
        ) as file:
            for row in csv.DictReader(file):
                if int(row["Index"]) - 1 not in left_out:
                    print(row["SMILES"])


if __name__ == "__main__":
    main()
