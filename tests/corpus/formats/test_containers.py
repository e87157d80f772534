import gzip
import io
import subprocess
import sys
import tarfile

import pytest

from app.corpus.formats import Skipped, archives, read_sources, source
from app.errors import NotFound
from tests.corpus.formats.samples import DOCX_BODY, MEDLINE, docx, pdf, pubmed_article, pubmed_set, zipped


def test_a_folder_is_read_by_name_with_progress(tmp_path):
    folder = tmp_path / "papers"
    (folder / "a").mkdir(parents=True)
    for name in ("b.txt", "a/c.TXT", ".DS_Store", "~$lock.docx", "d.bib"):
        (folder / name).write_text(f"Text of {name}")
    (folder / "e.txt").touch()
    (folder / "loop").symlink_to(folder)
    (folder / "lost.pdf").symlink_to(folder / "nowhere")
    reading = read_sources([folder])
    first = next(reading)
    assert 0 < reading.bytes_done < reading.bytes_total
    second, *skipped = reading
    assert (first.title, second.title) == ("c", "b")
    assert skipped == [
        Skipped("papers/d.bib", "medspan doesn't read .bib files; export the library as RIS"),
        Skipped("papers/e.txt", "the file is empty"),
        Skipped("papers/lost.pdf", "it is a broken link, or not an ordinary file"),
    ]
    assert reading.bytes_done == reading.bytes_total


def test_a_missing_path_is_refused_before_anything_is_read(tmp_path):
    with pytest.raises(NotFound, match="absent"):
        read_sources([tmp_path, tmp_path / "absent"])


def test_a_file_that_vanishes_or_an_empty_folder_is_reported(tmp_path):
    (tmp_path / "empty").mkdir()
    (path := tmp_path / "a.txt").write_text("Text")
    reading = read_sources([path, tmp_path / "empty"])
    path.unlink()
    assert [skipped.place for skipped in reading] == ["a.txt", "empty"]


def test_archives_nest_and_a_bad_member_costs_only_itself(read):
    inner = zipped({"b.pdf": pdf(["Printed."]), "c.docx": docx(DOCX_BODY)})
    members = {"0.pdf": "junk", "a.nbib.gz": gzip.compress(MEDLINE.encode()), "in.zip": inner, "__MACOSX/._a": "x"}
    skipped, *documents = read("all.zip", zipped(members))
    assert skipped.place == "all.zip/0.pdf"
    assert [document.title for document in documents] == ["Nutlin in tumours.", "Second.", "b", "Protocol"]


def test_member_names_and_links_never_reach_the_disk(read, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    (tmp_path / "secret.txt").write_text("SECRET")
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        link, member = tarfile.TarInfo("link.txt"), tarfile.TarInfo("../out.txt")
        link.type, link.linkname, member.size = tarfile.SYMTYPE, str(tmp_path / "secret.txt"), 4
        archive.addfile(link)
        archive.addfile(member, io.BytesIO(b"Text"))
    skipped, document = read("a.tgz", file.getvalue())
    assert "link" in skipped.cause and document.text == "Text"
    assert read("a.zip", zipped({"../out.txt": "Text"})) == [document]
    assert {path.name for path in tmp_path.rglob("*")} == {"work", "secret.txt", "a.tgz", "a.zip"}


def test_expansion_is_limited_for_the_archive_as_a_whole(read, monkeypatch):
    monkeypatch.setattr(archives, "EXPANSION_ALLOWANCE", source.MB)
    inner = zipped({f"{number}.txt": "a" * 400_000 for number in range(10)})
    *documents, skipped = read("bomb.zip", zipped({"1.zip": inner, "2.zip": inner}))
    assert len(documents) == 2
    assert skipped.place == "bomb.zip" and "expands past the limit" in skipped.cause


def test_nesting_is_limited(read):
    content = b"Text"
    for _ in range(archives.MAX_DEPTH + 1):
        content = gzip.compress(content)
    assert "nested" in read("a.txt.gz", content)[0].cause


@pytest.mark.parametrize(("name", "start"), [("a.txt", b""), ("a.jsonl", b""), ("a.xml", b"<PubmedArticle>")])
def test_an_endless_record_is_refused(read, name, start):
    content = gzip.compress(start) + gzip.compress(b"a" * source.MB) * 33
    assert "limit of 32 MB" in read(f"{name}.gz", content)[0].cause


def test_a_download_cut_short_keeps_what_came_and_says_so(read):
    content = gzip.compress(pubmed_set(*map(pubmed_article, range(1, 2001))).encode())
    *documents, skipped = read("a.xml.gz", content[: len(content) // 2])
    assert len(documents) > 500
    assert skipped.place == f"a.xml.gz, after record {len(documents)}" and "cut short" in skipped.cause


def test_no_format_library_is_loaded_until_it_is_needed():
    libraries = "{'lxml', 'openpyxl', 'pypdfium2', 'markdown_it', 'yaml'}"
    code = f"import sys, app.corpus.formats; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
