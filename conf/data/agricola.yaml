defaults:
  - tsv
  - _self_

name: agricola
licence: CC BY-ND 4.0
credit: The Morpho-Syntactic Database of Mikael Agricola's Works, Kotus and University of Turku
train: null  # The directory of VRT files from the Language Bank of Finland.
test_documents: ["*messu*", "*rucouskiria*"]
dev_fraction: 0.15
