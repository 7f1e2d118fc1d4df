"""`python -m dvs`."""

from .cli import main

main()
