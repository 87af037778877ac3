"""One form for text that Unicode can write in two, such as `é` as one character or as two."""

import re
import unicodedata

# Normalising sorts each run of accents, in quadratic time. Short pieces keep that quick.
_PIECE = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]{1,256}")


def composed(text: str) -> str:
    """The text in the form NFC, in which all names and labels are kept."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    return _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)
