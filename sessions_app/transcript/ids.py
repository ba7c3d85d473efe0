"""Ids derive from the agent's own, so they survive re-uploads and rebuilds."""

from hashlib import blake2b
from uuid import UUID


def derive(scope: UUID, name: str) -> UUID:
    digest = blake2b(scope.bytes + name.encode(errors="replace"), digest_size=16).digest()
    return UUID(bytes=digest, version=4)
