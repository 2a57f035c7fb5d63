"""One product across shops: which offers are the same thing, and what each costs.

`matching` scores pairs of offers by name, `grouping` makes products of those, of GTINs and of
people's decisions, `ids` names the products, and `table` prices them.
"""

from importlib.util import find_spec

# Raise it with any change that can alter a match, so that workspaces match again.
RULES_VERSION = 3
INSTALL = "pip install 'winnow[compare]'"


def is_installed() -> bool:
    return all(map(find_spec, ("anyascii", "numpy", "rapidfuzz", "scipy", "sparse_dot_topn")))
