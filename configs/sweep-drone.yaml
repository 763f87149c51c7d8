# The experiments of Ren et al. on solar home systems, for your own imagery and a GPU: real
# flights in four altitude bands, coarser imagery simulated from the finest, and video frames at
# two speeds. Paths are relative to --data-root.
train: [{images: 2cm/train/images, labels: 2cm/train/masks, gsd: 0.019}]
test: [{images: 2cm/test/images, labels: 2cm/test/masks, gsd: 0.019}]

resolutions:
  - {gsd: 0.019, recipe: {ensemble_training: {positive_weight: 30}}}
  - gsd: 0.026
    train: [{images: 2.6cm/train/images, labels: 2.6cm/train/masks}]
    test: [{images: 2.6cm/test/images, labels: 2.6cm/test/masks}]
    recipe: {ensemble_training: {positive_weight: 50}}
  - gsd: 0.034
    train: [{images: 3.4cm/train/images, labels: 3.4cm/train/masks}]
    test: [{images: 3.4cm/test/images, labels: 3.4cm/test/masks}]
  - gsd: 0.041
    train: [{images: 4.1cm/train/images, labels: 4.1cm/train/masks}]
    test: [{images: 4.1cm/test/images, labels: 4.1cm/test/masks}]
  - {gsd: 0.075, recipe: {ensemble_training: {positive_weight: 500}}}
  - {gsd: 0.15, recipe: {ensemble_training: {positive_weight: 500}}}
  - {gsd: 0.3, recipe: {ensemble_training: {positive_weight: 1000}}}
  - {gsd: 0.6, recipe: {ensemble_training: {positive_weight: 1000}}}

motion:
  frames:
    - {gsd: 0.034, speed_m_s: 8, test: [{images: video/8/images, labels: video/8/masks}]}
    - {gsd: 0.034, speed_m_s: 14, test: [{images: video/14/images, labels: video/14/masks}]}

recipe:
  init: imagenet
  screen: null
  ensemble:
    members:
      unet: {kind: smp, encoder: tu-resnet50}
  ensemble_training:
    epochs: 80
    crop_px: 512
    positive_weight: 100
    optimiser: sgd
    learning_rate: 1.0e-2
    encoder_rate_scale: 0.1
    weight_decay: 5.0e-4
    schedule: steps
    dice_weight: 0
    iou_weight: 0.5
  postprocess: {min_piece_m2: 0.03, join_m: 0.3, min_area_m2: 0}
