from sessions_app.readers.pi.reader import PiReader

__all__ = ["PiReader"]
