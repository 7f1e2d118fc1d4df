"""Draws quality against evaluations for a QM9 model. Usage: quality.py QM9.smi OUT.png [MODEL]

Validity is RDKit's, with no repair. FCD is the Frechet ChemNet Distance from 8192 of the SMILES.
"""

import sys
from pathlib import Path

import dvs
import fcd
import numpy as np
from dvs import plots
from dvs.molecules import Screen
from matplotlib.figure import Figure

COUNT = 2048
BUDGETS = [12, 25, 50, 100, 200]
METHODS = {
    "fast (uniform grid)": {},
    "fast, quadratic grid": {"grid": "quadratic"},
    "fast, budgeted DVS": {"grid": "dvs"},
    "dvs-euler": {"method": "dvs-euler"},
    "published": {"method": "published"},
}


def main() -> None:
    chemnet, model = fcd.load_ref_model(), dvs.load_model(sys.argv[3] if sys.argv[3:] else None)

    def moments(smiles: list[str]) -> tuple[np.ndarray, np.ndarray]:
        seen = fcd.get_predictions(chemnet, smiles, n_jobs=0, device="cpu")
        return seen.mean(0), np.cov(seen.T)

    real = np.random.default_rng(0).choice(Path(sys.argv[1]).read_text().split(), 8192, False)
    reference = moments(fcd.canonical_smiles(real.tolist(), 1))
    figure = Figure((9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    for name, options in METHODS.items():
        budgets, scores = BUDGETS + [2000] * (name == "published"), []
        for budget in budgets:
            result = dvs.sample(model, COUNT, evaluations=budget, **options)
            smiles = [sample.smiles for sample in Screen()(result.molecules())]
            scores.append(
                (
                    100 * len(smiles) / COUNT,
                    fcd.calculate_frechet_distance(*reference, *moments(smiles)),
                )
            )
            print(name, budget, *np.round(scores[-1], 2), flush=True)
        for axes, values in zip((left, right), np.transpose(scores), strict=True):
            axes.semilogx(budgets, values, marker="o", markersize=3, label=name)
    left.set(xlabel="evaluations a sample", ylabel="valid, %")
    right.set(xlabel="evaluations a sample", ylabel="FCD (lower is better)")
    left.legend()
    plots.save(figure, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
