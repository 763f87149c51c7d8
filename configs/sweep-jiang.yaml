# Resolution and motion blur on the PV01 drone chips of Jiang et al. (2021), in minutes on a CPU.
# Paths are relative to --data-root. Consecutive file numbers are adjacent, so each split is a range
# of numbers. The starter model was trained on these chips, so every trial starts from ImageNet.
train:
  - &chips
    images: jiang-pv01/images
    labels: jiang-pv01/masks
    gsd: 0.1
    exclude: ["PV01_3251[89]*", "PV01_3252[0-2]*", "PV01_3253*"]
validation:
  - {<<: *chips, exclude: [], include: ["PV01_3253*"]}
test:
  - {<<: *chips, exclude: [], include: ["PV01_3251[89]*", "PV01_3252[0-2]*"]}

resolutions: [0.1, 0.2, 0.4, 0.8]
motion:
  speeds_m_s: [8, 14]
  exposure_s: 0.033 # The maximum for video at 30 frames per second.

recipe:
  init: imagenet
  screen: null
  ensemble_training:
    epochs: 2
    steps_per_epoch: 150
    batch: 12
    crop_px: 64
    learning_rate: 1.2e-3
    encoder_rate_scale: 0.5
