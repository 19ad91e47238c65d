defaults:
  - brnn
  - override decoder: ctc
