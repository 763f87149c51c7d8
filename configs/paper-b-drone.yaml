# The last stage of Ren et al. (see paper-b.yaml): small solar home systems in 3 cm drone imagery.
#   solarscale train --config paper-b-drone --from AERIAL --images X --labels Y --out DRONE
gsd: 0.03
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
  positive_weight: 100  # the one setting that the paper retunes for each resolution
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
postprocess:
  threshold: 0.5
  min_piece_m2: 0.027  # 30 px
  join_m: 0.3  # the gap that closes when both sides are dilated by 5 px
  min_area_m2: 0
