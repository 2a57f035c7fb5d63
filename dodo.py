"""This file makes its folder a Winnow workspace. Run `doit` here, or `doit -f` it from anywhere."""

from pipeline.tasks import graph

globals().update(graph(__file__))
