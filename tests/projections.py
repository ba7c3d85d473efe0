"""What a rebuild must recreate exactly, read with plain SQL so that it serves a running hub too."""

# Each table, without the columns that only count writes or hold a reader's bookkeeping.
TABLES = {
    "sessions_app_session": [],
    "sessions_app_thread": ["revision", "tallies"],
    "sessions_app_message": ["revision"],
    "sessions_app_request": [],
    "sessions_app_passage": [],
    "sessions_app_seencursor": [],
    "events_app_item": [],
    "events_app_mark": ["id"],
    "events_app_retraction": [],
}


def snapshot(sql):
    return {
        table: sorted(
            row for (row,) in sql(f"SELECT (to_jsonb(t) - %s::text[])::text FROM {table} t", omitted)
        )
        for table, omitted in TABLES.items()
    }


def local_sql(query, *parameters):
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(query, parameters or None)
        return cursor.fetchall()


def everything_stored(sql):
    """All rows of all tables as text, with segments decompressed and other bytes readable."""
    import zstandard

    tables = sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    rows = [row for (table,) in tables for (row,) in sql(f"SELECT to_jsonb(t)::text FROM {table} t")]
    raw = [zstandard.decompress(data) for (data,) in sql("SELECT data FROM sessions_app_segment")]
    raw += [bytes(data) for (data,) in sql("SELECT reader_state FROM sessions_app_source")]
    return "\n".join([*rows, *(data.decode(errors="replace") for data in raw)])
