"""Experts and an admin as clients of a running site, each on a connection of its own."""

import http.client
import json
import random
import secrets
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from tests.live import Site

ASK_AGAIN_SECONDS = 0.05
DASHBOARD = ("status/", "curve/", "forecast/", "models/", "fine-tuning/")
DASHBOARD_SECONDS = 2

Key = tuple[str, int, int]


class Client:
    """As light as a client can be, since it shares the server's processor."""

    def __init__(self, site: Site, project: int, token: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=120)
        self._headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self._last_call = 0.0
        self.project = f"projects/{project}/"

    def call(self, method: str, path: str, body: object = None) -> Any:
        # A server closes a connection that has been idle.
        if time.monotonic() - self._last_call > 1:
            self._connection.close()
        self._connection.request(method, f"/api/v1/{path}", json.dumps(body or {}).encode(), self._headers)
        response = self._connection.getresponse()
        content, self._last_call = response.read(), time.monotonic()
        if response.status != 200:
            raise http.client.HTTPException(f"{method} {path}: {response.status}")
        return json.loads(content)

    def look_at_dashboard(self) -> float:
        """The milliseconds for all that the page asks when something has changed."""
        began = time.perf_counter()
        for path in DASHBOARD:
            self.call("GET", self.project + path)
        return 1000 * (time.perf_counter() - began)


def admin_of(site: Site, project: int) -> Client:
    return Client(site, project, site.api.headers["Authorization"].split()[1])


def invite(site: Site, project: int, count: int) -> list[Client]:
    experts = []
    for _ in range(count):
        link = site.api.post(f"projects/{project}/invitations/", json={}).json()["link"]
        account = {"username": f"expert-{secrets.token_hex(4)}", "password": secrets.token_hex()}
        request = site.api.build_request("POST", "join/", json={"secret": link.split("/")[-2], **account})
        del request.headers["Authorization"]
        experts.append(Client(site, project, site.api.send(request).json()["token"]))
    return experts


@dataclass
class Shift:
    """What experts did. `times` holds each cycle's milliseconds, with any wait for a mention."""

    truth: Mapping[Key, str | None]
    # Whether the reply to an answer brings the next mention, as it does for the labelling page.
    onward: bool = False
    times: list[float] = field(default_factory=list)
    given: list[Key] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    waited: int = 0
    seconds: float = 0
    _offers: dict[Client, Any] = field(default_factory=dict)

    def cycle(self, expert: Client) -> None:
        began = time.perf_counter()
        offer = self._offers.pop(expert, None) or expert.call("POST", f"{expert.project}next/")
        self.waited += offer["state"] != "ready"
        while offer["state"] != "ready":
            assert offer["state"] != "finished", offer["detail"]
            time.sleep(ASK_AGAIN_SECONDS)
            offer = expert.call("POST", f"{expert.project}next/")
        assignment = offer["assignment"]
        self.given.append(key := (assignment["document"], assignment["start"], assignment["end"]))
        body = {"kind": "entity", "entity": self.truth[key]} if self.truth[key] else {"kind": "nil"}
        query = "?next=true" if self.onward else ""
        receipt = expert.call("PUT", f"assignments/{assignment['id']}/answer/{query}", body)
        self._offers[expert] = receipt.get("next")
        self.times.append(1000 * (time.perf_counter() - began))

    def work(
        self, experts: Sequence[Client], cycles: int, every: float = 0, watcher: Client | None = None
    ) -> "Shift":
        """Each expert does `cycles`, starting one `every` seconds. `watcher` has the dashboard open."""
        began = time.monotonic()

        def answer(seat: int) -> None:
            offset = random.Random(seat).random()
            for done in range(cycles):
                time.sleep(max(0, began + (done + offset) * every - time.monotonic()))
                try:
                    self.cycle(experts[seat])
                except (http.client.HTTPException, OSError) as error:
                    self.errors.append(str(error))

        with ThreadPoolExecutor(len(experts)) as pool:
            working = [pool.submit(answer, seat) for seat in range(len(experts))]
            while watcher and not all(future.done() for future in working):
                watcher.look_at_dashboard()
                time.sleep(DASHBOARD_SECONDS)
            for future in working:
                future.result()
        self.seconds = time.monotonic() - began
        return self
