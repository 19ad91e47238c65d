_target_: mouvance.training.loop.TrainerSettings
max_epochs: 10
max_steps: -1  # -1 is no limit, here and for max_epochs.
max_time: ${oc.select:data.time_limit,null}  # DD:HH:MM:SS. Only the sample has one by default.
patience: 8  # Stop after this many epochs without improvement on the development set; null disables it.
keep_best: null  # true keeps the best epoch, false the last, and null the last if the rate has decayed.
gradient_clip_val: 5.0
accelerator: auto  # CUDA where there is a device, else the CPU.
devices: 1  # Per node. More than one device in total trains with DDP.
num_nodes: 1
precision: auto  # Mixed precision if the hardware supports it; or 32-true, bf16-mixed, 16-mixed.
