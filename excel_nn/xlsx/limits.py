"""What Excel admits as a name or a formula. openpyxl and LibreOffice admit more."""

import re

from excel_nn.xlsx.area import column_number

LONGEST_FORMULA = 8192
LONGEST_LITERAL = 255
LONGEST_TEXT = 32_767
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_NAME = re.compile(r"(?!(r\d*)?(c\d*)?$|true$|false$)([^\W\d]|\\)[\w.\\?]{0,254}", re.IGNORECASE)
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")
_SHEET = re.compile(r"(?!history$|')[^\[\]:*?/\\]{1,31}(?<!')", re.IGNORECASE)


def is_legal_name(name: str) -> bool:
    """One that reads as an address, such as w11 or r2c2, is not."""
    address = _ADDRESS.fullmatch(name.upper())
    is_address = address and column_number(address[1]) <= LAST_COLUMN and 1 <= int(address[2]) <= LAST_ROW
    return bool(_NAME.fullmatch(name)) and not is_address


def is_legal_sheet(name: str) -> bool:
    return bool(_SHEET.fullmatch(name))
