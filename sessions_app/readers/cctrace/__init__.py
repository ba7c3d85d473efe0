from sessions_app.readers.cctrace.reader import TraceReader

__all__ = ["TraceReader"]
