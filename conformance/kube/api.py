"""A small client for the API server."""

import http.client
import json
import ssl
from functools import cached_property
from http import HTTPStatus
from pathlib import Path

from conformance.errors import ApiError
from conformance.objects import Json, api_version, minor_of, name_of, namespace_of

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 120
CLUSTER_WIDE = {
    "CSIDriver",
    "CSINode",
    "DeviceClass",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "ResourceSlice",
    "RuntimeClass",
    "StorageClass",
    "VolumeAttachment",
}


def plural(kind: str) -> str:
    name = kind.lower()
    if name.endswith("y"):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith("s") else f"{name}s"


def collection(kind: str, namespace: str | None = None) -> str:
    version = api_version(kind)
    prefix = "/api/v1" if version == "v1" else f"/apis/{version}"
    scope = f"/namespaces/{namespace}" if namespace and kind not in CLUSTER_WIDE else ""
    return f"{prefix}{scope}/{plural(kind)}"


def url(obj: Json) -> str:
    return f"{collection(obj['kind'], namespace_of(obj))}/{name_of(obj)}"


class Api:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        trust = ssl.create_default_context(cafile=certificate)
        self._connection = http.client.HTTPSConnection(LOOPBACK, port, context=trust, timeout=TIMEOUT_SECONDS)
        self._token = token

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        try:
            self._connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = self._connection.getresponse()
            reply: Json = json.loads(response.read())
        except BaseException:
            self._connection.close()  # Half a reply may be left on it. The next call reconnects.
            raise
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise ApiError(response.status, reply.get("message", str(reply)))
        return reply

    @cached_property
    def minor(self) -> int:
        return minor_of(self.call("GET", "/version")["gitVersion"])

    def get(self, obj: Json) -> Json:
        return self.call("GET", url(obj))

    def items(self, kind: str) -> list[Json]:
        return [{"kind": kind, **item} for item in self.call("GET", collection(kind))["items"]]

    def create(self, obj: Json, *, dry_run: bool = False) -> Json:
        query = "fieldValidation=Strict" + ("&dryRun=All" if dry_run else "")
        return self.call("POST", f"{collection(obj['kind'], namespace_of(obj))}?{query}", obj)

    def patch(self, obj: Json, change: Json) -> Json:
        return self.call("PATCH", url(obj), change)

    def patch_status(self, obj: Json, status: Json) -> Json:
        return self.call("PATCH", f"{url(obj)}/status", {"status": status})

    def begin_deleting(self, obj: Json) -> None:
        """Gives a deletionTimestamp to a bound pod, or to an object with a finalizer."""
        self.call("DELETE", f"{url(obj)}?gracePeriodSeconds=3600")

    def remove(self, obj: Json) -> None:
        try:
            if obj["metadata"].get("finalizers"):
                self.patch(obj, {"metadata": {"finalizers": None}})
            self.call("DELETE", f"{url(obj)}?gracePeriodSeconds=0&propagationPolicy=Background")
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
