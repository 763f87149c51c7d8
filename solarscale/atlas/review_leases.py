"""Advisory leases on review items, shared by all viewers of an atlas.

A lease is a file named after its item and its reviewer. A reviewer writes one and then lists the
directory, so of two who lease an item concurrently at least one sees the other, and moves on.
"""

import random
import time
from contextlib import suppress

from solarscale.atlas.layout import RUNS_DIRECTORY, get_partition_name
from solarscale.core.errors import SolarscaleError
from solarscale.core.storage import StoragePrefix

LEASE_TIMEOUT_S = 600
"""The age at which a lease expires, if its tab could not release it."""

_MAX_BACKOFF_S = 0.1


class ReviewLeases:
    """The leases on one year's items. In a read-only atlas every lease succeeds."""

    def __init__(self, root: StoragePrefix, year: int) -> None:
        self._root = root
        self._directory = get_partition_name(f"{RUNS_DIRECTORY}/reviews/leases", year)

    def list_leased_items(self, reviewer_id: str) -> set[str]:
        """Return the keys of the items that reviewers other than `reviewer_id` have leased."""
        return self._read_leases(reviewer_id)[0]

    def lease_item(self, reviewer_id: str, item_key: str) -> bool:
        """Replace the lease of `reviewer_id`, and return whether nobody else leases `item_key`."""
        key = f"{self._directory}/{item_key}.{reviewer_id}"
        with suppress(SolarscaleError, OSError):
            self._root.write(key, b"1")
        leased_items, obsolete_keys = self._read_leases(reviewer_id)
        self._delete_leases(obsolete_keys - {key})
        if item_key in leased_items:
            # Both may have lost. Jitter keeps them from colliding on the next item too.
            time.sleep(random.uniform(0, _MAX_BACKOFF_S))
        return item_key not in leased_items

    def release_lease(self, reviewer_id: str) -> None:
        """Delete the lease of `reviewer_id`, if there is one."""
        self._delete_leases(self._read_leases(reviewer_id)[1])

    def _read_leases(self, reviewer_id: str) -> tuple[set[str], set[str]]:
        """Return the items that others lease, and the files of own and expired leases."""
        leased_items = set()
        obsolete_keys = set()
        for metadata in self._root.list_objects(self._directory):
            item_key, _, holder_id = metadata["path"].rpartition("/")[2].partition(".")
            age_s = time.time() - metadata["last_modified"].timestamp()
            if holder_id == reviewer_id or age_s > LEASE_TIMEOUT_S:
                obsolete_keys.add(metadata["path"])
            else:
                leased_items.add(item_key)
        return leased_items, obsolete_keys

    def _delete_leases(self, keys: set[str]) -> None:
        with suppress(SolarscaleError, OSError):
            self._root.delete(sorted(keys))
