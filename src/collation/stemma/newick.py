"""The Newick format, with names quoted so that every reader recovers them unchanged."""

import re
from typing import Any

# In an unquoted name, readers turn an underscore into a space.
_UNQUOTED_NAME = re.compile(r"[A-Za-z0-9.]+")


def quote_name(name: str) -> str:
    """Return `name` as a quoted token of Newick or NEXUS."""
    return "'" + name.replace("'", "''") + "'"


def format_newick(tree: Any) -> str:
    """Return the Biopython `tree` as one line. An inner node's label is its `confidence`."""

    def format_node(clade: Any) -> str:
        if clade.is_terminal():
            return clade.name if _UNQUOTED_NAME.fullmatch(clade.name) else quote_name(clade.name)
        children = [f"{format_node(child)}:{child.branch_length:.6f}" for child in clade]
        return f"({','.join(children)}){'' if clade.confidence is None else clade.confidence}"

    return f"{format_node(tree.root)};\n"
