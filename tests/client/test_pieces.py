"""What the collector cuts from a file, with no hub."""

import gzip
import io
import os

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from catchup.client.collector import documents, lines, stamps
from catchup.client.collector.stamps import Shape
from config import limits
from sessions_app.protocol import Outcome, Receipt
from sessions_app.readers.base import Document


class Kept:
    """What a hub that accepts every piece would hold."""

    def __init__(self):
        self.receipt, self.data, self.cuts = None, b"", []

    def take(self, cuts):
        self.cuts = list(cuts)
        for cut in self.cuts:
            same = self.receipt and self.receipt.generation == cut.generation
            assert cut.offset == (self.receipt.offset if same else 0)
            self.data = (self.data if same else b"") + cut.data
            end = cut.offset + len(cut.data) + cut.skipped
            self.receipt = Receipt("", Outcome.STORED, cut.generation, end, str(cut.stamp), [], 0, "")
        return self

    def read(self, path):
        return self.take(lines.cuts(str(path), Shape.of(str(path)), self.receipt))


def records(*numbers):
    return b"".join(b'{"n": %d}\n' % number for number in numbers)


@given(
    st.lists(st.integers(0, 10**30), min_size=1, max_size=20),
    st.lists(st.integers(0, 800)),
    st.integers(1, 90),
)
def test_however_a_file_grows_its_pieces_add_up_to_it(tmp_path_factory, numbers, stops, piece_bytes):
    path, whole, kept = tmp_path_factory.mktemp("grow") / "a.jsonl", records(*numbers), Kept()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "PIECE_BYTES", piece_bytes)
        patch.setattr(stamps, "EDGE_BYTES", 7)
        for stop in [*sorted(stops), len(whole)]:
            path.write_bytes(whole[:stop])
            kept.read(path)
            assert kept.data[-1:] in (b"", b"\n", b"}")
            assert [cut.at_end for cut in kept.cuts] == [False] * (len(kept.cuts) - 1) + [True]
    assert (kept.data, kept.receipt.generation) == (whole, 0)


@pytest.mark.parametrize("after", [records(1), records(1, 9, 3), records(9, 2, 3, 4)])
def test_a_truncated_or_rewritten_file_goes_again_a_generation_later(tmp_path, after):
    path = tmp_path / "a.jsonl"
    path.write_bytes(records(1, 2, 3))
    kept = Kept().read(path)
    path.write_bytes(after)
    os.utime(path, (1, 1))
    assert (kept.read(path).data, kept.receipt.generation) == (after, 1)


def test_a_change_in_the_middle_of_a_large_file_is_noticed(tmp_path):
    path, before = tmp_path / "a.jsonl", records(*range(50_000))
    path.write_bytes(before)
    kept = Kept().read(path)
    path.write_bytes(before.replace(b"25000", b"52000"))
    os.utime(path, (1, 1))
    assert kept.read(path).receipt.generation == 1


def test_an_append_reads_little_of_a_large_file(tmp_path, monkeypatch):
    path, read = tmp_path / "a.jsonl", []
    path.write_bytes(records(1) * 500_000)
    kept = Kept().read(path)
    with path.open("ab") as file:
        file.write(records(2))

    class Counting(io.BufferedReader):
        def read(self, size):
            read.append(super().read(size))
            return read[-1]

    monkeypatch.setattr(lines, "open_lines", lambda name: Counting(io.FileIO(name)))
    assert [cut.data for cut in kept.read(path).cuts] == [records(2)]
    assert sum(map(len, read)) == 2 * stamps.EDGE_BYTES + len(records(2))


def test_a_line_over_the_limit_is_skipped_and_its_neighbours_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 20)
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 40)
    path = tmp_path / "a.jsonl"
    path.write_bytes(records(1, 10**99, 2))
    kept = Kept().read(path)
    assert kept.data == records(1, 2)
    assert sum(cut.skipped for cut in kept.cuts) == len(records(10**99))
    assert kept.read(path).receipt.generation == 0


def streamed_frames(data):
    parameters = zstandard.ZstdCompressionParameters(window_log=27)
    frames = b""
    for part in (data[:15], data[15:]):
        compressor = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
        frames += compressor.compress(part) + compressor.flush()
    return frames


@pytest.mark.parametrize(("suffix", "compress"), [(".zst", streamed_frames), (".gz", gzip.compress)])
def test_a_file_that_was_compressed_carries_on_where_the_plain_one_stopped(tmp_path, suffix, compress):
    (tmp_path / "a.jsonl").write_bytes(records(1, 2))
    kept = Kept().read(tmp_path / "a.jsonl")
    (tmp_path / f"a.jsonl{suffix}").write_bytes(compress(records(1, 2, 3)))
    assert [cut.data for cut in kept.read(tmp_path / f"a.jsonl{suffix}").cuts] == [records(3)]


@pytest.mark.parametrize(
    ("after", "remembered", "generation", "sent"),
    [
        ({"a": b"1", "b": b"22", "c": b"3"}, True, 0, b"22\n3\n"),
        ({"b": b"2"}, True, 1, b"2\n"),
        ({"a": b"1", "b": b"2", "c": b"3"}, False, 1, b"1\n2\n3\n"),
        ({"a": b"1", "b": b"2"}, False, 0, b""),
    ],
    ids=["changed and added", "vanished", "changed while stopped", "unchanged while stopped"],
)
def test_a_document_is_appended_to_where_that_is_known_to_be_right(after, remembered, generation, sent):
    first, second, shape = Document("", {"a": b"1", "b": b"2"}), Document("", after), Shape(1, 1, "1")
    memory = documents.Memory.of(first)
    kept = Kept().take(documents.cuts(first, shape, None, None, memory))
    before = memory if remembered else None
    kept.take(documents.cuts(second, shape, kept.receipt, before, documents.Memory.of(second)))
    assert [(cut.generation, cut.data) for cut in kept.cuts] == [(generation, sent)]
