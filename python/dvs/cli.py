"""The `dvs` command's arguments. `commands` does the work."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__, commands
from .errors import Error


def _grid(text: str) -> str | float:
    return text if text.isalpha() else float(text)


def _add_run_options(parser: argparse.ArgumentParser, method: str) -> None:
    add = parser.add_argument
    add("--model", type=Path, help="a model file (default: the bundled model of small molecules)")
    add("--seed", type=int, default=0, help="with its index, it decides a sample (default 0)")
    add(
        "--method", choices=("fast", "published", "dvs-euler", "dvs-heun"), help=f"default {method}"
    )
    add("--evaluations", type=int, metavar="K", help="at most K model calls a sample")
    add = parser.add_argument_group("changes to the method").add_argument
    add("--solver", help="euler, heun, reverse-diffusion, s4, merged or averaged")
    add("--steps", type=int, help="exactly this many steps")
    add("--grid", type=_grid, help="uniform, quadratic, a power, or dvs for no fixed grid")
    add("--corrector", choices=("langevin", "none"))
    add("--snr", type=float, help="the Langevin step's ratio of drift to noise")
    add("--scale-eps", type=float, help="a factor on the Langevin noise")
    add("--probability-flow", action="store_true", default=None)
    add("--preset", help="a row of the DVS paper's Table 7, such as gdss/qm9")
    add(
        "--kappa-ref",
        type=float,
        help="the drift variation at which a DVS step has its base length",
    )
    add("--gamma", type=float, help="the DVS refresh factor")
    add(
        "--pooled",
        action=argparse.BooleanOptionalAction,
        help="one clock for all samples, as in the papers",
    )
    add("--instruction-set", help="avx512, avx2, neon or portable (default: the fastest)")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="dvs", description="Generates graphs and molecules by diffusion."
    )
    top.add_argument("--version", action="version", version=__version__)
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        own = subparsers.add_parser(name, help=summary, description=summary)
        own.set_defaults(command=getattr(commands, f"run_{name}"))
        return own

    sample = command("sample", "Print SMILES or edge lists, or write them to a file.")
    add = sample.add_argument
    add("-n", "--count", type=int, default=10, help="how many samples (default 10)")
    add("--out", type=Path, help="a file ending in .npz, .smi, .sdf, .graphml or .png")
    add("--nodes", type=int, help="every sample's number of nodes")
    add("--scaffold", metavar="SMILES", help="atoms and bonds that every molecule must hold")
    add("--first-index", type=int, default=0, help="the first sample's index (default 0)")
    add("--threads", type=int, help="default: one a core")
    _add_run_options(sample, "fast")

    add = command(
        "train", "Fit a model to molecules or graphs. After a kill, run it again to go on."
    ).add_argument
    add("data", type=Path, help="a .smi, .csv, .sdf, .graphml, .g6 or .npz file")
    add("--out", type=Path, required=True, help="the model file to write")
    add("--minutes", type=float, help="stop after this long (default 10, unless --epochs is given)")
    add("--epochs", type=float, help="stop after this many passes over the data")
    add("--column", help="the CSV column that holds the SMILES")
    add("--batch-size", type=int, help="default: from the graphs' size")
    add("--learning-rate", type=float, default=5e-3, help="default 0.005")
    add("--seed", type=int, default=0)
    add(
        "--compile",
        action="store_true",
        help="faster steps after a minute of compiling; needs a C++ compiler",
    )

    add = command("import", "Convert a GDSS checkpoint to a model file.").add_argument
    add("checkpoint", type=Path)
    add("model", type=Path)
    add("--ema", action=argparse.BooleanOptionalAction, help="default: as the authors sample")
    add(
        "--node-counts",
        nargs="+",
        metavar="SIZE:GRAPHS",
        help="the training set's sizes, such as 12:21,14:20",
    )
    add("--elements", nargs="+", metavar="ELEMENT", help="each feature's element, such as C,N,O,F")
    add("--predictor", choices=("euler", "reverse-diffusion", "s4"), help="for --method published")
    add("--corrector", choices=("langevin", "none"))
    add("--snr", type=float)
    add("--scale-eps", type=float)

    add = command("info", "Describe a model.").add_argument
    add("model", type=Path, nargs="?", help="default: the bundled model")

    plot = command(
        "plot", "Draw a run's step sizes and drift variation, or the forward corruption."
    )
    plot.add_argument("what", choices=("steps", "corruption"), nargs="?", default="steps")
    plot.add_argument("--out", type=Path, required=True, help="a .png, .svg or .pdf file")
    plot.add_argument("-n", "--count", type=int, default=4, help="how many samples (default 4)")
    _add_run_options(plot, "dvs-euler")
    return top


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parser().parse_args(argv)
    # A plain kill unwinds like Ctrl-C, so that no draft file stays behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)
    except KeyboardInterrupt:
        print("dvs: interrupted", file=sys.stderr, flush=True)
        os._exit(130)  # without waiting for threads that are in the kernel
    except Error as error:
        field, colon, reason = str(error).partition(": ")
        flag = f"--{field.replace('_', '-')}" if field in vars(arguments) else field
        sys.exit(f"dvs: {flag}{colon}{reason}")
    except (OSError, MemoryError) as error:
        sys.exit(f"dvs: {error}")
