defaults:
  - tsv
  - _self_

name: geste
licence: CC BY-SA 4.0
credit: Geste, a corpus of Old French epics, by Jean-Baptiste Camps and others
train: dataset:geste/tsv/*.tsv
dev_documents: [ed_GirVianeM, ed_HervisP, transcr_Fier_V]
test_documents: ["*GarLorr*", "*Gerb*"]
letters_only: true
