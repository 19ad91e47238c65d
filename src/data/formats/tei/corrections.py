"""Reading a transcription's additions and deletions, as of a given set of correcting hands."""

from collections.abc import Sequence

from .hands import find_next_hand_shift, is_applied
from .names import (
    Element,
    get_adjacent_next,
    get_local_name,
    get_referenced_ids,
    has_ancestor,
    has_text,
)
from .sections import is_in_edition
from .texts import TeiText
from .walker import Handler
from .words import WordReader

_ERASED = "erased"  # The kind of mark that covers an inscription's erased but legible text.


class CorrectionReader(WordReader):
    """Applies the corrections of `applied_hands`, and reverts those of all other hands.

    Attributes:
        skipped_names: A description of each kind of text that has been skipped, as an ordered set.
    """

    def __init__(self, text: TeiText) -> None:
        super().__init__(text)
        self.skipped_names: dict[str, None] = {}
        self._is_in_restore = False

    def build_handlers(self) -> dict[str, Handler]:
        return super().build_handlers() | {
            **dict.fromkeys(("addSpan", "delSpan"), self._read_span_start),
            "add": self._read_addition,
            "del": self._read_deletion,
            "handShift": self._read_hand_shift,
            "restore": self._read_restoration,
            "subst": self.read_children,
        }

    def read_with_marks(self, element: Element, mark_kinds: Sequence[str]) -> None:
        for kind in mark_kinds:
            self.builder.open_mark(kind)
        self.read_content(element)
        for _ in mark_kinds:
            self.builder.close_mark()

    def is_correction_applied(self, element: Element) -> bool:
        """Return False if `element` is a correction by a hand outside `applied_hands`."""
        return self.applied_hands is None or is_applied(
            self.apparatus.hands.identify_corrector(element), self.applied_hands
        )

    def _read_addition(self, element: Element) -> None:
        if self.is_correction_applied(element):
            self.read_content(element)
        else:
            self.record_skipped_breaks(element)
        self._skip_indentation(element, "del")

    def _read_deletion(self, element: Element) -> None:
        if self._is_in_restore or not self.is_correction_applied(element):
            self.read_content(element)
        elif _is_epigraphic_erasure(element):
            self.read_with_marks(element, [_ERASED])
        else:
            if self.applied_hands is None and (element.text or has_text(element)):
                self.skipped_names["deleted text"] = None
            self.record_skipped_breaks(element)
        self._skip_indentation(element, "add")

    def _skip_indentation(self, element: Element, partner_name: str) -> None:
        """Ignore the line break between a `del` and an `add` that correct part of one word."""
        if self.builder.has_pending_space or "\n" not in (element.tail or ""):
            return
        partner = get_adjacent_next(element)
        next_text = (partner.tail or "") if partner is not None else ""
        if get_local_name(partner) == partner_name and next_text[:1].isalpha():
            self.builder.join_next_text()

    def record_skipped_breaks(self, element: Element) -> None:
        """Keep the citation current after a skipped `element` that has line or page breaks."""
        if len(element):
            for child in element.iter("{*}lb", "{*}cb", "{*}pb"):
                self.record_break(child, get_local_name(child))

    def _read_span_start(self, element: Element) -> None:
        is_skipped = self.is_correction_applied(element) == (get_local_name(element) == "delSpan")
        if is_skipped and self.skip_until is None:
            self.skip_until = next(iter(get_referenced_ids(element, "spanTo")), None)
            if self.applied_hands is None:
                self.skipped_names["deleted text"] = None

    def _read_hand_shift(self, element: Element) -> None:
        if not self.is_correction_applied(element) and self.skip_until is None:
            self.skip_until = find_next_hand_shift(element)

    def _read_restoration(self, element: Element) -> None:
        was_in_restore = self._is_in_restore
        self._is_in_restore |= self.is_correction_applied(element)
        self.read_content(element)
        self._is_in_restore = was_in_restore

    def read_children(self, element: Element) -> None:
        """Read the children of `element`, without the whitespace between them."""
        for child in element:
            self.read_node(child)


def _is_epigraphic_erasure(deletion: Element) -> bool:
    """Return whether `deletion` is text that EpiDoc prints as ⟦erased⟧, with no replacement."""
    return (
        deletion.get("rend") == "erasure"
        and has_ancestor(deletion, "ab")
        and get_local_name(deletion.getparent()) != "subst"
        and get_local_name(get_adjacent_next(deletion)) != "add"
        and is_in_edition(deletion)
    )
