"""Converting table cells to text, and escaping text that a spreadsheet would run as a formula."""

import math
import re
from typing import Any

# Text that a spreadsheet would evaluate. A row of dashes or a negative number does not match.
# Leading apostrophes also match, so that `unescape_formula` can always reverse the escape.
_FORMULA = re.compile(r"'*\s*(?:=|(?!-[\d.]+$)[-+@]\W*\w)")


def escape_formula(value: Any) -> Any:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` added to `cell`, if any."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_cell(value: Any) -> str:
    """Return a worksheet or DataFrame cell as text: 1835.0 gives "1835", a missing value ""."""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() else str(value)
    # Comparing type names avoids importing pandas.
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if is_missing else str(value)
