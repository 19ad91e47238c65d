defaults:
  - brnn
  - _self_
  - override encoder: transformer
  - override optimiser: muon_transformer

hidden: 128
layers: 3
