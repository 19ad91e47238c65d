"""Reading the tokens that a TEI text marks with `w` and `pc`."""

from ...documents import LEMMA
from ...tokens import has_letter
from .names import Element
from .walker import WHOLE, Handler, TextWalker

_LEFT_JOINING_PUNCTUATION = tuple(",.;:!?)]")


class WordReader(TextWalker):
    """Decides where the text has spaces from its token elements, not from its whitespace."""

    def build_handlers(self) -> dict[str, Handler]:
        return super().build_handlers() | {
            **dict.fromkeys(("pc", "punct"), self._read_punctuation),
            "w": self.read_word,
        }

    def read_word(self, element: Element) -> None:
        """Read a `w` as one word, separate from its neighbours unless an attribute joins them."""
        part, join, lemma = element.get("part"), element.get("join"), element.get("lemma")
        if part in ("M", "F"):
            self.continue_word()
        elif join in ("left", "both"):
            self.builder.join_next_text()
        elif not self.builder.length:
            self.starts_new_word = True
        elif self.is_after_token and not self.is_in_word:
            self.builder.add_text(" ")
        was_in_word = self.is_in_word
        may_have_formatting = len(element) > 0 or "\n" in (element.text or "")
        self.is_in_word = (
            may_have_formatting and next(element.iterdescendants("{*}w"), None) is None
        )
        self.has_word_text = False
        if lemma:
            self.builder.open_mark(LEMMA, lemma)
        self.read_content(element)
        self.is_in_word = was_in_word
        if "elision" in element.get("rend", "") and has_letter(self.builder.get_suffix()[-1:]):
            self.builder.join_next_text()
            self.read_text("’", element, WHOLE)
            self.builder.join_next_text()
        elif part in ("I", "M"):
            self.continue_word()
        elif join in ("right", "both"):
            self.builder.join_next_text()
        if lemma:
            self.builder.close_mark()
        self.is_after_token = True

    def _read_punctuation(self, element: Element) -> None:
        text = "".join(element.itertext()).strip()  # type: ignore[arg-type]
        if element.get("force") == "weak" and text in "-=¬⸗":
            self.continue_word()
            return
        join = element.get("join")
        is_joined_left = join in ("left", "both") or (
            join is None and text.startswith(_LEFT_JOINING_PUNCTUATION)
        )
        if is_joined_left:
            self.builder.join_next_text()
        was_after_token = self.is_after_token
        self.read_content(element)
        if join in ("right", "both"):
            self.builder.join_next_text()
        else:
            self.is_after_token = is_joined_left or (was_after_token and text == "·")
