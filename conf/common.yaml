seed: 3435

hydra:
  help:
    app_name: mouvance
  hydra_logging:  # By default Hydra shows the INFO messages of every library.
    root: {level: WARNING}
    loggers: {hydra: {level: INFO}, hydra_plugins: {level: INFO}}
  output_subdir: null
  run:
    dir: ${output_dir}
  sweep:
    dir: ${output_dir}
    subdir: ${hydra.job.num}
