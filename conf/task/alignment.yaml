# Score line alignment against editors' correspondences, on downloaded witnesses or your own.
_target_: mouvance.eval.alignment.task.AlignmentTask
methods: [default, iteal, paper]

witnesses: []  # Your own files. Without `links`, their TEI line numbers are the gold standard.
links: null  # For two witnesses, a file with two corresponding line numbers in each row.
# Instead of `witnesses`: the directory of one work, or a directory of such directories. Each holds
# TEI files, or X.txt, Y.txt and links/X--Y.tsv.
folder: null
only: "*"  # A glob pattern for the names of the pairs to score, such as catoen/*.
gold: auto  # auto uses links files where a work has them; tei always uses TEI line numbers.
encoding: utf-8

# The pairs of downloaded TEI files to score; [] selects all.
pairs:
  - catoen/A--C
  - catoen/A--H
  - catoen/A--d2
  - catoen/B2--P
  - catoen/C--H
  - elegast/A--Ge
  - elegast/A--H
  - elegast/A--L
  - elegast/Ge--L
  - martijn/C--G
  - martijn/D--O
  - martijn/H--O
  - parzival/d--v
# A regular expression for TEI line numbers that do not identify a single verse, such as those of
# composite stanzas, unshared stanzas and altered lines. Links to these lines are not scored.
unjudged: '\+|independent|Bouc van seden|^[AH],|-[ak]$'
