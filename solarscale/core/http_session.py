"""The retry limit and timeout of all requests, and a session for those outside obstore."""

import logging
import os
from functools import cache
from typing import TYPE_CHECKING

from solarscale.core.locations import HTTP_SCHEMES, redact_log_record

if TYPE_CHECKING:
    import requests

READ_TIMEOUT_S = 60

_RETRIED_STATUS_CODES = (429, 500, 502, 503, 504)


def get_max_retries() -> int:
    """Return how often a transient failure is retried: `SOLARSCALE_RETRIES`, by default 8."""
    return int(os.environ.get("SOLARSCALE_RETRIES", 8))


def get_http_session() -> requests.Session:
    """Return a shared session that retries transient failures."""
    return _create_session(get_max_retries())


@cache
def _create_session(max_retries: int) -> requests.Session:
    import requests
    from urllib3 import Retry

    for logger_name in ("urllib3.connectionpool", "urllib3.util.retry"):
        logging.getLogger(logger_name).addFilter(redact_log_record)
    retry = Retry(
        max_retries,
        backoff_factor=0.1,
        status_forcelist=_RETRIED_STATUS_CODES,
        allowed_methods=None,
    )
    session = requests.Session()
    for scheme in HTTP_SCHEMES:
        session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=64, max_retries=retry))
    return session
