"""Importing a module registers its scenarios."""

from . import files, models, state, tools  # noqa: F401
