import csv
import gzip
import io
import json
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.corpus import archives
from language.corpus.readers import read_pairs
from language.errors import InputError

PAIRS = [
    ("图书馆晚上十点关门。", "The library closes at ten in the evening."),
    ("老师说：“明天不上课。”", 'The teacher said, "No class tomorrow."'),
    ("“快跑！”他喊道。", '"Run!" he shouted.'),
    ("这台电脑花了5200元。", "This computer cost 5,200 yuan."),
    ("我喜欢苹果、香蕉和橙子。", "I like apples, bananas and oranges."),
    ("我们用Python做实验。", "We run our experiments in Python."),
    ("食堂太远了；我们点外卖吧。", "The canteen is too far; let's order in."),
    ("研发部在三楼。", "R&D is on the third floor."),
    ("没有。", "None"),
]
FLIPPED = [(en, zh) for zh, en in PAIRS]
NUMBERED = [(str(number), en, zh) for number, (zh, en) in enumerate(PAIRS, start=1)]
RECORDS = [{"english": en, "chinese": zh} for zh, en in PAIRS]


def typed(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def saved(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["说明：课程语料"])
    sheet = book.create_sheet()
    for row in [
        ["语料"],
        [],
        ["序号", "译文", "原文"],
        *([int(n), *rest] for n, *rest in NUMBERED),
    ]:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


def tmx():
    unit = '<tu><tuv xml:lang="en-US"><seg><ph>{{1}}</ph>{}</seg></tuv><tuv xml:lang="zh-CN"><seg>{}</seg></tuv></tu>\n'  # noqa: E501
    units = "".join(unit.format(escape(en), zh) for zh, en in PAIRS)
    return f'<?xml version="1.0" encoding="GBK"?>\n<tmx><body>{units}</body></tmx>'.encode("gbk")


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


ZH_LINES, EN_LINES = ("\n".join(side) + "\n" for side in zip(*PAIRS, strict=True))
FILES = {
    "clean": typed(PAIRS),
    "empty rows": "\n" + typed(PAIRS).replace("\n", "\r\n\t\r\n"),
    "credits": "\ufeff" + typed((*row, f"CC-BY 2.0 #{n}") for n, row in enumerate(FLIPPED)),
    "ids and labels": typed((f"s{n}", "train", "日常", *row) for n, row in enumerate(PAIRS)),
    "joined files": typed([("zh", "en"), *PAIRS[:4], ("zh", "en"), *PAIRS[4:]]),
    "unknown header": typed([("col_a", "col_b"), *PAIRS]),
    "bilingual header": typed([("中文", "English"), *PAIRS]),
    "bilingual title": typed(
        [("我的语料", "My corpus"), ("汉语原文", "Reference translation"), *PAIRS]
    ),
    "notes": typed([("中文", "英文", "备注"), *((zh, en, zh[::-1]) for zh, en in PAIRS)]),
    "numbered": typed((f"{n}. {zh}", en) for n, en, zh in NUMBERED),
    "markdown": typed(
        (("", *row, "") for row in [("中文", "英文"), ("---", "---"), *PAIRS]), " | "
    ),
    "json with odd keys": json_lines({"问": zh, "answers": [en]} for zh, en in PAIRS),
    "excel gbk": saved([("中文", "英文"), *PAIRS]).encode("gbk"),
    "excel unicode text": saved([("英文", "中文"), *FLIPPED], "\t").encode("utf-16"),
    "title": saved([("中英对照语料", "", ""), ("", "", ""), ("id", "eng", "chn"), *NUMBERED]),
    "semicolons": saved(PAIRS, ";"),
    "excel hint": "sep=;\n" + saved(PAIRS, ";"),
    "all quoted": saved(PAIRS, "\t", quoting=csv.QUOTE_ALL),
    "typed commas": typed(PAIRS, ","),
    "typed commas, english first": typed(FLIPPED, ","),
    "bars": typed(PAIRS, " ||| "),
    "json lines": json_lines(RECORDS),
    "json from a chat": f"```json\n{json_lines(RECORDS)}```",
    "nested json": json_lines({"id": 1, "translation": {"en": en, "zh": zh}} for zh, en in PAIRS),
    "json lists": json.dumps(FLIPPED),
    "json wrapper": json.dumps({"name": "demo", "data": RECORDS}, indent=2),
    "json columns": json.dumps({"zh": ZH_LINES.splitlines(), "en": EN_LINES.splitlines()}),
    "json mapping": json.dumps(dict(PAIRS)),
    "tmx": tmx(),
    "workbook": workbook(),
    "gzip": gzip.compress(typed(PAIRS).encode()),
    "zip": zipped({"_about.txt": "About this", "__MACOSX/._a": "\0", "cmn.txt": typed(PAIRS)}),
    "opus zip": zipped({"README": "Hi", "a.cmn": ZH_LINES, "a.en": EN_LINES, "a.xml": "<a/>"}),
}


def write(folder, content, name="corpus.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("kind", FILES)
def test_every_form_gives_the_same_pairs(kind, tmp_path):
    assert read_pairs(write(tmp_path, FILES[kind])) == PAIRS


@given(
    pairs=st.lists(st.sampled_from(PAIRS), min_size=1, max_size=6, unique=True),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
)
def test_any_spreadsheet_export(tmp_path, pairs, separator, encoding):
    assert read_pairs(write(tmp_path, saved(pairs, separator).encode(encoding))) == pairs


def test_quotation_marks_in_a_plain_tsv_are_text(tmp_path):
    pairs = [("“你好。”", '"Hello."'), ("“走吧，", '"Come on,'), ("快点。”", 'hurry."')]
    assert read_pairs(write(tmp_path, typed(pairs))) == pairs


def test_aligned_files_and_a_table_are_merged(tmp_path):
    files = [write(tmp_path, text, f"{n}.txt") for n, text in enumerate([EN_LINES, ZH_LINES])]
    assert read_pairs(*files, write(tmp_path, typed(PAIRS))) == PAIRS * 2


def test_a_missing_translation_shifts_no_line(tmp_path):
    zh, en = write(tmp_path, "一。\n\n三。\n", "zh"), write(tmp_path, "One.\nTwo.\nThree.", "en")
    assert read_pairs(zh, en) == [("一。", "One."), ("", "Two."), ("三。", "Three.")]


def test_aligned_files_of_different_length(tmp_path):
    zh, en = write(tmp_path, ZH_LINES, "a.zh"), write(tmp_path, EN_LINES + "More.", "a.en")
    with pytest.raises(InputError, match=r"a\.zh has 9 lines but .*a\.en has 10"):
        read_pairs(zh, en)


def test_two_chinese_columns_need_the_option(tmp_path):
    path = write(tmp_path, typed([("zh", "tw", "en"), *((zh, zh, en) for zh, en in PAIRS)]))
    with pytest.raises(InputError, match=r"more than one Chinese column: 1 and 2.*--columns"):
        read_pairs(path)
    assert read_pairs(path, columns="2,3") == read_pairs(path, columns="ZH,en") == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (typed((en, en) for _, en in PAIRS), "no Chinese column.*--columns"),
        ("", "no sentence pairs"),
        (bytes(range(128, 256)) * 3, "not text in UTF-8"),
        (FILES["gzip"][:-20], "cannot be unpacked"),
        (FILES["zip"][:-20], "cannot be unpacked"),
        (FILES["tmx"][:-20], "not valid TMX"),
        (FILES["json lines"][:-9], "line 9 is not valid JSON"),
        (saved(PAIRS) + '你好,"Hello\n', "line 10: a quotation mark"),
    ],
    ids=range(8),
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write(tmp_path, content))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.txt": data})])
def test_archives_past_the_limit_are_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MB"):
        read_pairs(write(tmp_path, pack(b" " * 2**21)))


def test_nothing_is_unpacked_to_disk(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    path = write(tmp_path / "inner", zipped({"../outside.txt": typed(PAIRS)}))
    assert read_pairs(path) == PAIRS
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
