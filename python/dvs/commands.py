"""What each `dvs` command does. Heavy packages are imported only by the commands that need them."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import outputs
from .errors import Error, extra
from .files import check_destination
from .model import Model, load_model
from .options import Options
from .sampling import sample

# The elements that GDSS-style models are made of, and their neighbours.
SYMBOLS = dict(enumerate("H He Li Be B C N O F Ne Na Mg Al Si P S Cl".split(), 1)) | {
    33: "As",
    34: "Se",
    35: "Br",
    53: "I",
}
SKIPPED_SHOWN = 20


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _options(arguments: Namespace) -> Any:
    options = {
        name: value for name, value in vars(arguments).items() if name in Options.__annotations__
    }
    return options | {"corrector_steps": {"none": 0, "langevin": 1}.get(arguments.corrector)}


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=" samples", leave=False, delay=0.5) as bar:
        yield bar.update


def run_sample(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    output = outputs.Output(arguments.out, bool(model.elements), arguments.count)
    if arguments.out:
        check_destination(arguments.out, arguments.model)
    began = time.perf_counter()
    given = {
        name: getattr(arguments, name)
        for name in ("method", "first_index", "threads", "nodes", "scaffold")
    }
    with _progress_bar(arguments.count) as on_progress:
        result = sample(
            model, arguments.count, on_progress=on_progress, **given, **_options(arguments)
        )
    seconds = time.perf_counter() - began
    quality = output.write(result, arguments.first_index, arguments.scaffold is not None)
    if (arguments.nodes or 0) > model.max_nodes:
        _say(f"note: the model has seen no more than {model.max_nodes} nodes")
    evaluations = result.evaluations.sum() / max(arguments.count, 1)
    _say(
        f"{arguments.count} samples in {seconds:.3g} s, "
        f"{evaluations:.0f} evaluations each; {quality}"
    )


def run_train(arguments: Namespace) -> None:
    check_destination(arguments.out, arguments.data)
    with extra("train"):
        from . import datasets, training
    names = ("epochs", "minutes", "batch_size", "learning_rate", "seed", "compile")
    recipe = training.Recipe(**{name: getattr(arguments, name) for name in names})
    data = datasets.load(arguments.data, arguments.column)
    for line in data.skipped[:SKIPPED_SHOWN]:
        _say(f"skipped {line}")
    if more := data.skipped[SKIPPED_SHOWN:]:
        _say(f"also skipped: {', '.join(line.partition(':')[0] for line in more)}")
    kind = f"molecules of {_symbols(data.elements)}" if data.elements else "graphs"
    _say(
        f"{len(data.x)} {kind}, {data.node_counts.min()} to {data.node_counts.max()} nodes; "
        f"{len(data.skipped)} skipped"
    )
    loss = training.train(data, arguments.out, recipe)
    _say(f"wrote {arguments.out}, with a held-out loss of {loss:.4g}")


def _symbols(elements: Any) -> str:
    return " ".join(SYMBOLS.get(number, str(number)) for number in elements)


def _elements(words: list[str]) -> list[int]:
    numbers = {symbol.lower(): number for number, symbol in SYMBOLS.items()} | {
        str(k): k for k in range(1, 119)
    }
    try:
        return [numbers[word.lower()] for word in " ".join(words).replace(",", " ").split()]
    except KeyError as error:
        raise Error(f"elements: {error} is unknown, so give its atomic number") from None


def run_import(arguments: Namespace) -> None:
    with extra("import"):
        from .checkpoint import import_checkpoint
    sampler = {name: getattr(arguments, name) for name in ("corrector", "snr", "scale_eps")}
    sampler["predictor"] = arguments.predictor and arguments.predictor.replace("-", "_")
    model = import_checkpoint(
        arguments.checkpoint,
        arguments.model,
        ema=arguments.ema,
        node_counts=arguments.node_counts and " ".join(arguments.node_counts),
        elements=arguments.elements and _elements(arguments.elements),
        **{name: value for name, value in sampler.items() if value is not None},
    )
    _say(f"wrote {arguments.model}: {_subject(model)}")


def _subject(model: Model) -> str:
    if model.elements:
        return f"molecules of up to {model.max_nodes} atoms of {_symbols(model.elements)}"
    return f"graphs of up to {model.max_nodes} nodes"


def run_info(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    x, adj = (
        f"{type(sde).__name__} from {sde.low:g} to {sde.high:g}, {sde.prediction} prediction"
        for sde in model.process
    )
    rows = {
        "makes": _subject(model),
        "features": model.features,
        "parameters": model.parameters,
        "X process": x,
        "A process": adj,
        "evaluations": f"{model.settings('fast', {}).c.evaluations} a sample, by default",
        "workspace": f"{model.workspace_size(1)} bytes for one graph, "
        f"{model.workspace_size(16)} for any batch",
    }
    for name, value in rows.items():
        print(f"{name:12} {value}")


def run_plot(arguments: Namespace) -> None:
    check_destination(arguments.out, arguments.model)
    with extra("graphs"):
        from . import plots
    if arguments.what == "corruption":
        figure = plots.corruption()
    else:
        model, options = (
            load_model(arguments.model),
            _options(arguments) | {"method": arguments.method or "dvs-euler"},
        )
        steps = int(sample(model, arguments.count, **options).steps.max(initial=1))
        figure = plots.steps(sample(model, arguments.count, trace=steps, **options))
    plots.save(figure, arguments.out)
