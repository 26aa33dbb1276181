"""HTTPS that trusts the system's certificate authorities, as Helm and git do. requests alone knows only public ones."""

from __future__ import annotations

import contextlib
import os
import ssl
from pathlib import Path
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from urllib3 import Retry

# A Python that brings its own OpenSSL, as conda's does, would not look here.
_SYSTEM_FOLDER = "/etc/ssl/certs"


class SystemTrust(HTTPAdapter):
    """A request that is verified with `sole_ca_file` trusts only that. Any other bundle is added to the system's."""

    def __init__(self, sole_ca_file: str | None = None, retry: Retry | int = 0) -> None:
        super().__init__(max_retries=retry)
        self._sole_ca_file = sole_ca_file

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        host, settings = super().build_connection_pool_key_attributes(request, verify, cert)
        if verify != self._sole_ca_file and host["scheme"] == "https":
            settings["ssl_context"] = _context()
        return host, settings


def _context() -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(capath=_SYSTEM_FOLDER)
    # Go reads every file of these folders, and OpenSSL only those that are named by a hash.
    for folder in filter(None, os.environ.get("SSL_CERT_DIR", "").split(":")):
        for file in Path(folder).glob("*"):
            with contextlib.suppress(OSError):
                context.load_verify_locations(file)
    return context
