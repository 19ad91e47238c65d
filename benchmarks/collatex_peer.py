"""Run CollateX for collation_speed.py, in the environment that `make peers` creates.

python collatex_peer.py WITNESSES.json TABLE.json
"""

import json
import sys
from pathlib import Path

from collatex import collate

witnesses = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
Path(sys.argv[2]).write_text(collate(witnesses, output="json", segmentation=False), "utf-8")
