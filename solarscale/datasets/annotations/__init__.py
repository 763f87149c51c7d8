"""Annotations in image pixels, as labeling tools export them: COCO, YOLO and LabelMe."""
