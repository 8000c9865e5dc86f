import re
from functools import cache

import openpyxl
import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from support import TEMPLATES

from excel_nn import InputError
from excel_nn.locales import FOLDER, LANGUAGES, _, speaking
from excel_nn.tables.numbers import GAP_WORDS

translations = pytest.mark.parametrize("lang", LANGUAGES[1:])

# As a Russian Excel shows them, which Kazakh captions follow too.
RUSSIAN = {
    "IF": "ЕСЛИ",
    "SQRT": "КОРЕНЬ",
    "SUMSQ": "СУММКВ",
    "SUMIF": "СУММЕСЛИ",
    "MATCH": "ПОИСКПОЗ",
    "OFFSET": "СМЕЩ",
    "SUMPRODUCT": "СУММПРОИЗВ",
    "MIN": "МИН",
    "ROUND": "ОКРУГЛ",
    "CHOOSE": "ВЫБОР",
    "MAX": "МАКС",
    "EXP": "EXP",
    "LN": "LN",
    "TANH": "TANH",
}
FUNCTION_NAMES = {"ru": RUSSIAN, "kk": RUSSIAN}


@cache
def in_source():
    return {message for _file, _line, message, *_rest in extract_from_dir(FOLDER.parent)}


def catalogue(lang):
    with (FOLDER / f"{lang}.po").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id and message.string}


@translations
def test_every_text_is_translated_and_no_translation_is_unused(lang):
    assert set(catalogue(lang)) == in_source()


@translations
def test_translations_keep_their_placeholders(lang):
    for english, translated in catalogue(lang).items():
        assert sorted(re.findall(r"{\w*}", translated)) == sorted(re.findall(r"{\w*}", english))


@translations
def test_captions_name_functions_in_their_language(lang):
    for english, translated in catalogue(lang).items():
        for function in set(re.findall(r"\b[A-Z]{2,}\b", english)) - {"XOR", "RBF", "RMSE", "MISMATCH"}:
            assert re.search(rf"\b{FUNCTION_NAMES[lang][function]}\b", translated), english


@translations
@pytest.mark.parametrize("template", TEMPLATES)
def test_no_english_word_is_left_on_a_visible_sheet(built, template, lang):
    book = openpyxl.load_workbook(built(template, lang).path, data_only=True)
    allowed = {
        "EXP",
        "TANH",
        "RMSE",
        "XOR",
        "RBF",
        "NumPy",
        "Excel",
        "excel",
        "LibreOffice",
        "Calc",
        "Wij",
        "tanh",
        "weights_",
        "ReLU",
        "Mac",
        *book.defined_names,
    }
    for sheet in book.worksheets[:-1]:
        texts = [sheet.title, *(value for row in sheet.values for value in row if isinstance(value, str))]
        # What a user's table may hold in place of a value is the same in every language.
        texts = [text for text in texts if text not in GAP_WORDS]
        assert set(re.findall(r"[A-Za-z_]{3,}", " ".join(texts))) <= allowed


def test_a_missing_translation_says_what_to_do():
    with speaking("kk"), pytest.raises(InputError, match=r"kk\.po has no translation of 'Brand new'.*update\.py"):
        _("Brand new")
