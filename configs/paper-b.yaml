# The network and schedule of Ren et al., "Utilizing geospatial data for assessing energy
# security". This is its middle stage, from ImageNet weights to satellite or aerial imagery of
# larger arrays. paper-b-drone.yaml continues from the result.
#   solarscale train --config paper-b --images X --labels Y --gsd 0.3 --out AERIAL
init: imagenet
screen: null
ensemble:
  halo_px: 64
  members:
    unet: {kind: smp, architecture: unet, encoder: tu-resnet50}
ensemble_training:
  member_weight: 0
  epochs: 80
  batch: 16
  crop_px: 512
  hard_share: 0
  positive_weight: 1
  dice_weight: 0
  iou_weight: 0.5
  optimiser: sgd
  learning_rate: 1.0e-2
  encoder_rate_scale: 0.1
  weight_decay: 5.0e-4
  schedule: steps
  decay_at: [0.625, 0.9375]  # epochs 50 and 75
  decay: 0.1
augmentation:
  {rotate: 0, brightness: 0, colour: 0, panel_tone: 0, blur: 0, noise: 0, jpeg: 0, paste: 0, seam: 0, collar: 0}
calibrate: false
