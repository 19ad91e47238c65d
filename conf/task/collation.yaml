# Scores collation against editors' tables: the traditions in $MOUVANCE_DATA/prose/, or your own.
_target_: mouvance.eval.collation.task.CollationTask
methods: [default, progressive]

# The directory of one tradition, or a directory of such directories. Each has gold/words.csv or
# gold/units.csv, with one column per witness, or else X.txt and links/X--Y.tsv.
folder: null
only: "*"  # A glob pattern that selects traditions by name, such as lancelot-*.
moves: true  # Whether to also score copies in which random passages are moved and omitted.
# If `folder` is null: the poems in $MOUVANCE_DATA/witnesses/ to score by their line links.
verse: [catoen]
encoding: utf-8
