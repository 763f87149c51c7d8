# The networks as described in "Advanced Solar Panel Extraction from High-Resolution Remote Sensing
# Imagery Using Integrated Deep Learning". The paper omits widths, learning rates and the loss.
#   solarscale train --config paper-a --images X --labels Y --out MODEL
# Add --gsd for images that are not georeferenced.
gsd: 0.5
init: random
validation_share: 0.3
screen: null
ensemble:
  fusion: mean  # or attention, the paper's future work
  members:
    cnn:
      kind: cnn
      widths: [32, 64, 128, 256, 512]
      first_stride: 1
      pools: 5
      dense_width: 512
      dropout: 0.5
      input_px: 128  # flatten, and let the last dense layer emit the whole mask
    unet:
      kind: plain-unet
      widths: [64, 128, 256, 512, 1024]
ensemble_training:
  mode: joint  # or separate
  member_weight: 0
  epochs: 100
  patience: 10
  batch: 16
  crop_px: 128
  positive_share: 0.5
  hard_share: 0
  positive_weight: 1
  dice_weight: 0
  optimiser: adam
  learning_rate: 1.0e-3
  weight_decay: 0
  schedule: constant
augmentation:
  {rotate: 0.5, scale: [1, 1], brightness: 0.1, colour: 0, panel_tone: 0, blur: 0, noise: 0, jpeg: 0,
   paste: 0, seam: 0, collar: 0}
calibrate: false
