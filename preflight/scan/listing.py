"""What the readers of git repositories and of published charts are given, and give back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from preflight.fetch.network import Network
from preflight.scan.examiner import Examiner
from preflight.scan.hosts import Hosts
from preflight.scan.observer import Observer
from preflight.scan.records import Chart


class Services(NamedTuple):
    network: Network
    hosts: Hosts
    examiner: Examiner
    observer: Observer


class Listing(NamedTuple):
    state: str
    """Cheap to learn, and the same for as long as the source's content is."""
    charts: Callable[[], Iterator[Future[Chart]]]
    """Fetches the content. The versions of a chart come newest first."""
