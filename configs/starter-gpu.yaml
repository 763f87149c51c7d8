# The full-size counterpart of starter.yaml, for a GPU: from ImageNet weights, down to 0.15 m, with
# all weakly labeled sets and the consistency loss. It has not been run at full size, and its
# hyperparameters are untuned. tools/european_orthophotos.py builds five of the sets.
gsd: 0.3
min_gsd: 0.15
refinement: {overlap_px: 16}
init: imagenet
validation_share: 0.12
confidence_floor: 0.5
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
    exclude: ["PV03_339*", "PV03_34*"]
    weight: 0.8
  # Panel-free
  - {images: uc-merced, gsd: 0.3, exclude: ["*6[4-9].jpg", "*7[0-9].jpg"], weight: 2.5}
  - {images: inria-negatives, gsd: 0.3, exclude: ["*1_4*"], weight: 6}
  - {images: duke-ca-chips/no-panels, gsd: 0.3, exclude: ["*[05].jpg"], weight: 0.4}
  - {images: neg-spain-vineyards/images, gsd: 0.3, exclude: ["0425-*"], weight: 3}
  - {images: neg-colombia-fields/images, gsd: 0.3, exclude: ["*_r2[3-9]_*"], weight: 0.7}
  - {images: neg-france-quarry/images, gsd: 0.3, weight: 2}
  - {images: neg-rsscn7-rural/images, gsd: 0.3, include: ["?0*"], weight: 1}
  - {images: neg-okayama/images, gsd: 0.5, weight: 0.5}
  - images: ortho-ghent/images
    labelled_area: starter-annotations/hard-negatives-extended.geojson
    include: ["-*", "0_*"]
    training_only: true
    weight: 6
  - images: ortho-alicante/images
    labelled_area: starter-annotations/hard-negatives-extended.geojson
    include: ["-*"]
    training_only: true
    weight: 6
  - images: ortho-okayama/images
    labelled_area: starter-annotations/hard-negatives-extended.geojson
    include: ["ortho_[135]_[02468].*"]
    training_only: true
    weight: 6
  # Model-labeled arrays and false positives
  - images: ortho-ghent/images
    labels: starter-annotations/positives.geojson
    labelled_area: starter-annotations/positive-areas.geojson
    include: ["-*", "0_*"]
    training_only: true
    weight: 3
  - images: ortho-alicante/images
    labels: starter-annotations/positives.geojson
    labelled_area: starter-annotations/positive-areas.geojson
    include: ["-*"]
    training_only: true
    weight: 3
  - images: ortho-okayama/images
    labels: starter-annotations/positives.geojson
    labelled_area: starter-annotations/positive-areas.geojson
    include: ["ortho_[135]_[02468].*"]
    training_only: true
    weight: 3
  - images: ortho-barcelona/images
    labels: starter-annotations/ortho-barcelona.json
    gsd: 0.244
    training_only: true
    weight: 5
  - images: ortho-helsinki/images
    labels: starter-annotations/ortho-helsinki.json
    gsd: 0.293
    training_only: true
    weight: 5
  - images: ortho-molndal/images
    labels: starter-annotations/ortho-molndal.json
    gsd: 0.393
    training_only: true
    weight: 5
  - images: ortho-czechia/images
    labels: starter-annotations/ortho-czechia.json
    gsd: 0.385
    training_only: true
    weight: 5
  - images: ortho-bilbao-industrial/images
    labels: starter-annotations/ortho-bilbao-industrial.json
    gsd: 0.5
    training_only: true
    weight: 5
  # Labeled by the teacher
  - images: switzerland-bern-positives/images
    supervision: presence
    gsd: 0.2
    exclude: ["ortho_2619*", "ortho_26[2-9]*"]
    weight: 0.3
  - images: california-google-boxes/images
    labels: california-google-boxes/labels.csv
    gsd: 0.15
    weight: 0.9
  - {images: ortho-ghent/images, supervision: unlabelled, include: ["-*", "0_*"], weight: 2.5}
  - {images: ortho-alicante/images, supervision: unlabelled, include: ["-*"], weight: 1.5}
  - images: ortho-okayama/images
    supervision: unlabelled
    include: ["ortho_[135]_[02468].*"]
    weight: 0.8
teacher: {warmup_epochs: 2, crops: 16000, steps: 2500, batch: 64}
augmentation:
  {paste: 0.08, panel_tone: 0.25, blur: 0.35, stripes: 0.08, seam: 0.1, collar: 0.03, rotate: 0.6}
screen_training:
  epochs: 7
  steps_per_epoch: 500
  crop_px: 80
  batch: 3072
  positive_share: 0.35
  hard_share: 0.25
  positive_weight: 0.5
  best_cell_weight: 2
  learning_rate: 6.0e-3
  weight_decay: 0.05
ensemble_training:
  epochs: 13
  steps_per_epoch: 500
  crop_px: 96
  other_crops_px: [48, 64, 96, 128, 160]
  batch: 448
  learning_rate: 3.0e-3
  encoder_rate_scale: 0.3
  positive_share: 0.45
  hard_share: 0.15
  suspect_share: 0.22
  positive_weight: 1
  member_weight: 1.0
  dice_weight: 0.7
  crop_dice_weight: 0.7
  consistency_weight: 1
  weight_decay: 0.1
