"""Kill commands at random writes, and check what readers see and what a rerun produces.

python -m benchmarks.kills [--kills 50] [--seed 0] [--s3]
"""

from tests.helpers.kills import main

if __name__ == "__main__":
    main()
