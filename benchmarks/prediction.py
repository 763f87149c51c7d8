"""Measure the time of `predict` on 1 Mpx of real imagery, with the starter model.

python -m benchmarks.prediction IMAGE --gsd M
"""

import argparse
import time

import numpy as np
from PIL import Image

import solarscale

_SIDE_PX = 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", help="It is cropped or repeated to 1,024 px a side.")
    parser.add_argument("--gsd", type=float, required=True)
    arguments = parser.parse_args()
    pixels = np.asarray(Image.open(arguments.image).convert("RGB"))[:_SIDE_PX, :_SIDE_PX]
    padding = [(0, _SIDE_PX - side) for side in pixels.shape[:2]]
    pixels = np.pad(pixels, [*padding, (0, 0)], mode="wrap")
    for call_number in range(1, 4):
        start_time = time.perf_counter()
        start_cpu_time = time.process_time()
        start_thread_time = time.thread_time()
        panels = solarscale.predict(pixels, gsd=arguments.gsd)
        print(
            f"call {call_number}: {time.perf_counter() - start_time:.2f} s, "
            f"{time.process_time() - start_cpu_time:.2f} CPU-s, of which "
            f"{time.thread_time() - start_thread_time:.2f} in the calling thread; "
            f"{len(panels)} installations, {panels.area.sum() / _SIDE_PX**2:.1%} panels"
        )


if __name__ == "__main__":
    main()
