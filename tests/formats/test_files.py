import gzip

import pytest

from modeling.errors import InputError
from modeling.formats import read_documents, read_kb
from modeling.formats.limits import MAX_FILE_BYTES
from modeling.formats.registry import FORMATS
from modeling.records import Entity

SUFFIXES = [suffixes[0] for suffixes in FORMATS]


@pytest.mark.parametrize("read", [read_kb, read_documents])
@pytest.mark.parametrize("suffix", SUFFIXES)
class TestEveryFormat:
    @pytest.mark.parametrize("content", ["", "\ufeff", " \r\n\n"])
    def test_an_empty_file_is_refused(self, saved, read, suffix, content):
        with pytest.raises(InputError, match=f"file{suffix}: the file is empty"):
            read(saved(f"file{suffix}", content))

    def test_a_binary_file_is_refused(self, saved, read, suffix):
        with pytest.raises(InputError, match=f"file{suffix}"):
            read(saved(f"file{suffix}", bytes(range(256)) * 4))


def test_a_missing_file_and_a_folder_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match=r"kb\.csv: the file does not exist"):
        read_kb(tmp_path / "kb.csv")
    with pytest.raises(InputError, match="this is a folder"):
        read_kb(tmp_path)


def test_an_unknown_format_lists_the_known_ones(saved):
    with pytest.raises(InputError, match=r"\.docx files are not supported.*\.jsonl.*\.csv"):
        read_kb(saved("kb.docx", "PK"))


def test_a_file_past_the_limit_is_refused(saved):
    path = saved("kb.jsonl", "")
    with path.open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit, 256 MB"):
        read_kb(path)


def test_a_gzipped_file_is_read_unless_it_is_cut_short(saved):
    packed = gzip.compress(b"id,name\n1,Paris\n")
    assert read_kb(saved("KB.CSV.GZ", packed)) == [Entity("1", "Paris")]
    with pytest.raises(InputError, match="not a whole gzip archive"):
        read_kb(saved("kb.csv.gz", packed[:-9]))
