"""What is stored of a trace. Its headers hold credentials, and so may the bodies of other traffic."""

import msgspec

from sessions_app.readers import wholes
from sessions_app.readers.cctrace import exchange, streams
from sessions_app.readers.fields import Record, object_of, parse, text_of
from sessions_app.transcript import masking
from sessions_app.transcript.records import salvage

KEPT_HEADERS = (*exchange.SESSION_HEADERS, exchange.AGENT_HEADER, exchange.THREAD_HEADER)
# Stands for bytes that could not be parsed, and so could not be cleared of headers.
DAMAGE = b"(damaged)"


def redact(line: bytes) -> bytes:
    if record := parse(line):
        return _encode(_redacted(record))
    records, damaged = salvage(line)
    exchanges = [_encode(_redacted(each)) for each in records if "request" in each or not damaged]
    return DAMAGE * damaged + b"".join(exchanges)


def _encode(record: Record) -> bytes:
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        return wholes.line(record)
    except RecursionError:
        return DAMAGE


def _redacted(record: Record) -> Record:
    sent, received = object_of(record, "request"), object_of(record, "response")
    if not sent:
        return _only(record, "id", "type")
    request = _only(sent, "timestamp", "method") | {"url": exchange.path_of(sent)}
    response = _only(received, "timestamp", "status")
    if exchange.is_model_call(sent):
        request |= _only(sent, "body") | {"headers": _only(exchange.headers_of(sent), *KEPT_HEADERS)}
        response |= _only(received, "body", "bodyRaw")
        if stream := text_of(received, "bodyRaw", "body"):
            # A secret split between deltas shows only once they are joined.
            whole = _encode(streams.assemble(stream))
            if (masked := masking.mask_bytes(whole)) != whole:
                response = _only(received, "timestamp", "status") | {"body": parse(masked)}
    kept = _only(record, "id", "client", "duration")
    return kept | {"request": request, "response": response if received else None}


def _only(record: Record, *names: str) -> Record:
    return {name: record[name] for name in names if name in record}
