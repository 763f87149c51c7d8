# Makes the starter model in about 90 minutes of CPU time, from the starter of version 0.1.0
# (solarscale/models/starter at commit 1526fb4). docs/accuracy.md lists the data and its licenses.
#   git restore --source 1526fb4 solarscale/models/starter    # in a scratch clone
#   cp -r configs/starter-annotations DATA/
#   solarscale train --config starter --data-root DATA --out MODEL
# `include` and `exclude` keep out the test splits of benchmarks/splits.py. The United Kingdom,
# South Korea and Germany are left out entirely.
gsd: 0.3
min_gsd: 0.2
refinement: {overlap_px: 16}
init: starter
validation_share: 0.12
confidence_floor: 0.65
data:
  # Masks and polygons
  - {images: bradbury-ca/train/images, labels: bradbury-ca/train/masks, gsd: 0.3}
  - images: south-tyrol/images
    labels: south-tyrol/labels.geojson
    exclude: ["reschen/*", "salurn*/*", "tramin/*", "tscherms/*"]
    weight: 6
  - images: austria-grayscale/images
    labels: austria-grayscale/masks
    gsd: 0.2
    exclude: ["salzburg*", "windischgarsten*"]
    weight: 2
  - images: pakistan-awi/images
    labels: pakistan-awi/masks
    gsd: 0.3
    exclude: ["x1832??_y1038*", "x183[456]*"]
    weight: 1.3
  - {images: jiang-pv01/images, labels: jiang-pv01/masks, gsd: 0.1, weight: 0.6}
  - images: farm-gsi-japan/images
    labels: farm-gsi-japan/masks
    gsd: 0.2
    exclude: ["rotated_90_2*", "397*", "432*"]
    weight: 12
  - images: farm-jiang-pv03/images
    labels: farm-jiang-pv03/masks
    gsd: 1.2
    include: ["*[0369].jpg"]
    exclude: ["PV03_339*", "PV03_34*"]
    weight: 2
  # Panel-free
  - {images: uc-merced, gsd: 0.3, exclude: ["*6[4-9].jpg", "*7[0-9].jpg"], weight: 2.5}
  - {images: inria-negatives, gsd: 0.3, exclude: ["*1_4*"], weight: 6}
  - {images: duke-ca-chips/no-panels, gsd: 0.3, exclude: ["*[05].jpg"], weight: 0.4}
  - {images: neg-spain-vineyards/images, gsd: 0.3, exclude: ["0425-*"], weight: 3}
  - {images: neg-colombia-fields/images, gsd: 0.3, exclude: ["*_r2[3-9]_*"], weight: 0.7}
  - {images: neg-france-quarry/images, gsd: 0.3, weight: 2}
  - {images: neg-rsscn7-rural/images, gsd: 0.3, include: ["?0*"], weight: 1}
  - images: ortho-ghent/images
    labelled_area: starter-annotations/hard-negatives.geojson
    include: ["-*", "0_*"]
    weight: 6
  - images: ortho-alicante/images
    labelled_area: starter-annotations/hard-negatives.geojson
    include: ["-*"]
    weight: 6
  - images: ortho-okayama/images
    labelled_area: starter-annotations/hard-negatives.geojson
    include: ["ortho_[135]_[02468].*"]
    weight: 6
  # Labeled by the teacher
  - images: switzerland-bern-positives/images
    supervision: presence
    gsd: 0.2
    include: ["*[05].jpg"]
    exclude: ["ortho_2619*", "ortho_26[2-9]*"]
    weight: 1.3
  - {images: ortho-ghent/images, supervision: unlabelled, include: ["0_*", "-1_*"], weight: 6}
teacher: {warmup_epochs: 0, crops: 800}
augmentation:
  {paste: 0.08, panel_tone: 0.25, blur: 0.35, stripes: 0.08, seam: 0.1, collar: 0.03, rotate: 0.6}
screen_training:
  epochs: 2
  steps_per_epoch: 3500
  crop_px: 80
  batch: 48
  positive_share: 0.35
  hard_share: 0.25
  positive_weight: 0.5
  best_cell_weight: 2
  learning_rate: 1.5e-3
  weight_decay: 0.05
ensemble_training:
  epochs: 5
  steps_per_epoch: 800
  crop_px: 64
  other_crops_px: [48, 64, 64, 96, 128]
  batch: 24
  learning_rate: 8.0e-4
  encoder_rate_scale: 0.3
  positive_share: 0.45
  hard_share: 0.15
  suspect_share: 0.22
  positive_weight: 1.5
  member_weight: 1.0
  dice_weight: 0.7
  crop_dice_weight: 0.7
  weight_decay: 0.05
