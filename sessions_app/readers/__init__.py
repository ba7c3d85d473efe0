from sessions_app.readers.base import Reader

READERS: dict[str, type[Reader]] = {}
