"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import Error

PathLike = str | os.PathLike[str]


def check_destination(path: PathLike, *sources: PathLike | None) -> None:
    """Refuses, before any long work, a path that cannot be written or that names an input."""
    path = Path(path)
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise Error(f"{path}: cannot write a file there")
    if any(source is not None and path.exists() and path.samefile(source) for source in sources):
        raise Error(f"{path}: is the input, so give another name")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place once the block has ended without an error."""
    path = Path(path).resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
