defaults:
  - ud
  - _self_

name: evalatin
licence: CC BY-NC-SA 4.0
credit: EvaLatin 2020, by Sprugnoli, Passarotti, Cecchini and Pellegrini, from LASLA's corpus
train: dataset:evalatin/train/*.conllu
test: dataset:evalatin/test/*.conllu
# The shared task has no development set, so two training documents are held out.
dev_documents: [Caesar_BellumCivile_LiberII, Seneca_DeClementia]
test_sets:
  classical: ["Caesar*", "Cicero*", "Plinius*", "Seneca*", "Tacitus*"]
  cross-genre: ["Horatius*"]
  cross-time: ["Summa*"]
