"""Mends the words that typesetting broke, going by how the paper spells them elsewhere."""

import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from litbrief.reading.superscripts import DOWN, UP

_PUNCTUATION = string.punctuation + "“”‘’" + UP + DOWN + string.digits
_HYPHENS = "-‐‑\u00ad"
_LAST_WORD = re.compile(r"[^\W\d_]{1,40}$")
_FIRST_WORD = re.compile(r"[^\W\d_]{1,40}")
_UNSPACED = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f]")
_PREFIXES = frozenset(["self", "well", "non", "cross", "high", "low", "long", "short", "half"])
_BOUND = re.compile(
    r"under|over|inter|there|where|with|some|any|every|how|through|after|counter|other"
)
_SUFFIX = re.compile(
    r"ment|ness|less|ship|wise|[at]+ion|ative|[ai]b[il]|ally|i[sz][aei]|ical|ing|[ae]n[ct]|it[iy]|ous|ive|ful"
)
# A citation's year is often a link, drawn apart from the name before it.
_YEAR_WITHOUT_ITS_SPACE = re.compile(r"\((?<=[a-z.]\()(?=(?:19|20)\d\d[a-z]?[),;])")
_ACCENTS = {
    "´": "\u0301",
    "¨": "\u0308",
    "˜": "\u0303",
    "ˆ": "\u0302",
    "ˇ": "\u030c",
    "˚": "\u030a",
    "¸": "\u0327",
}
_LOOSE_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_ACCENTED = re.compile(rf"([^\W\d_ˆˇ]?) ?({_LOOSE_ACCENT.pattern}) ?([^\W\d_ˆˇ]?)")
_TAKES = {"¸": "cCsS", "ˇ": "cCsSzZrReE", "˜": "anoANO", "˚": "aAu"}
_VOWELS = "aeiouıAEIOU"

# Word leaves the Symbol font's characters at private code points.
_SYMBOL_FONT = {
    0xF000 + ord(key): sign
    for keys, signs in [
        (string.ascii_lowercase, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"),
        (string.ascii_uppercase, "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"),
        ("-\xa3\xb0\xb1\xb3\xb4\xbb\xae\xa2", "−≤°±≥×≈→′"),
        (" %()+,./<=>[]" + string.digits,) * 2,
    ]
    for key, sign in zip(keys, signs, strict=True)
}
# Beside a number, an unknown glyph may be a minus or a micro sign, and must not vanish unseen.
_UNKNOWN = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff]")
_UNKNOWN_BY_A_NUMBER = re.compile(
    rf"{_UNKNOWN.pattern}(?= ?\d)|(?:(?<=\d)|(?<=\d )){_UNKNOWN.pattern}"
)

# A font that does not say what its ligatures stand for yields a stray sign for each of them.
_STRAY = r"\x00-\x08\x0b-\x1f!#$%&*+)<=>?@\\^_`|~\x7f-\x9f\ue000-\uf8ff\ufffd"
_STRAY_IN_WORD = re.compile(f"([a-z]*)([{_STRAY}])([a-z]+)")
_LIGATURE_WORDS = {
    "Th": "the this these there they that their thus therefore those then three",
    "fi": "first significant significantly specific field final finally find findings five "
    "defined identified fixed confirmed",
    "ff": "effect effects different difference differences effective affect affected effort",
    "fl": "influence flow reflect flexible flux fluid conflict",
    "ffi": "efficient efficiency sufficient difficult coefficient",
}
_LIGATURE_IN = {
    (*word.partition(ligature.lower())[::2],): ligature
    for ligature, words in _LIGATURE_WORDS.items()
    for word in words.split()
}


class Vocabulary:
    def __init__(self, lines: Iterable[str]) -> None:
        tokens: set[str] = set()
        broken = False
        for line in lines:  # The halves of a broken word are no evidence of anything.
            start, broken = int(broken), line[-1] in _HYPHENS
            tokens.update(line.split()[start : -1 if broken else None])
        self._as_written = {token.strip(_PUNCTUATION) for token in tokens}
        self._words = {word.lower().replace("‐", "-") for word in self._as_written}
        self._ligatures = _stray_ligatures(tokens)

    def is_common(self, word: str) -> bool:
        """Whether the paper writes this word in lower case, as it would not a name."""
        return word.lower() in self._as_written

    def joint(self, before: str, after: str) -> tuple[str, str]:
        """The line `before` as it ends when `after` follows, and what goes between them."""
        if before[-1] in _HYPHENS and before[-2:-1].strip():
            if re.match(r"(?:and|or|to) ", after) and not self._is_broken(before, after, sure=True):
                return before, " "
            return (before[:-1] if self._is_broken(before, after) else before), ""
        tight = (
            (before[-1] in "/–—" and before[-2:-1].strip())
            or _UNSPACED.match(before[-1])
            or (after[0] == UP and before[-1] == DOWN)
        )
        return before, "" if tight else " "

    def join(self, lines: Iterable[str]) -> str:
        pieces: list[str] = []
        for line in lines:
            if pieces:
                pieces[-1:] = self.joint(pieces[-1], line)
            pieces.append(line)
        return self.mend("".join(pieces))

    def mend(self, text: str) -> str:
        """`text` with stray signs as the ligatures they were, and accents on their letters."""
        for pattern, ligature in self._ligatures:
            text = pattern.sub(ligature, text)
        if not text.isprintable():
            text = _UNKNOWN_BY_A_NUMBER.sub("\ufffd", text.translate(_SYMBOL_FONT))
            text = _UNKNOWN.sub("", text)
        text = _YEAR_WITHOUT_ITS_SPACE.sub(" (", text)
        return _ACCENTED.sub(_accented, text) if _LOOSE_ACCENT.search(text) else text

    def _is_broken(self, before: str, after: str, *, sure: bool = False) -> bool:
        """Whether the hyphen is there only because the line ended."""
        last, first = _LAST_WORD.search(before[-41:-1]), _FIRST_WORD.match(after)
        if not (last and first):
            return False
        head, tail = last[0].lower(), first[0].lower()
        if before[-1] == "\u00ad" or head + tail in self._words:
            return True
        if (
            sure
            or f"{head}-{tail}" in self._words
            or first[0][0].isupper() != last[0][-1].isupper()
        ):
            return False
        if head in _PREFIXES or before[: -len(head) - 1].endswith("-"):
            return len(tail) < 4 or not (head in self._words or head in _PREFIXES)
        opens_compound = len(head) > 3 and head in self._words and not _BOUND.fullmatch(head)
        is_word = len(tail) > 5 or (len(tail) > 3 and tail in self._words)
        return not (opens_compound and is_word and not _SUFFIX.match(tail))


def _stray_ligatures(tokens: set[str]) -> list[tuple[re.Pattern[str], str]]:
    """The signs that stand where a ligature would complete several common words."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word in {token.rstrip(".,;:") for token in tokens if not token.isalpha()}:
        if found := _STRAY_IN_WORD.fullmatch(word):
            votes[found[2]][_LIGATURE_IN.get((found[1], found[3]), "")] += 1
    mended = []
    proven = {name for counts in votes.values() for name, count in counts.items() if count > 1}
    for sign, counts in votes.items():  # Each subset of a font may use a sign of its own.
        others = counts.pop("", 0)
        for ligature, count in counts.most_common(1):
            if ligature in proven and (count > others or not sign.isprintable()):
                start = r"(?<![^\s(“\"])" if ligature == "Th" else ""
                mended.append((re.compile(f"{start}{re.escape(sign)}(?=[a-z])"), ligature))
    return mended


def _accented(found: re.Match[str]) -> str:
    """TeX draws an accent before its letter, and other typesetters draw it after."""
    before, accent, after = found.groups()
    if f" {accent} " in found[0]:  # It was drawn after other letters, so its own is unknown.
        return before + after
    takes = _TAKES.get(accent, _VOWELS)
    if after and after in takes:
        before = found[0].partition(accent)[0]
        return before + unicodedata.normalize("NFC", after.replace("ı", "i") + _ACCENTS[accent])
    if before and before in takes:
        after = found[0].partition(accent)[2]
        return unicodedata.normalize("NFC", before.replace("ı", "i") + _ACCENTS[accent]) + after
    return found[0]
