"""Open the inputs of a lemmatization job, and stream their annotated segments."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, groupby, islice, tee
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self
from unicodedata import normalize

from ..data.corpus import Inputs, get_input_paths, read_poems
from ..data.directories import drop_duplicate_volumes, find_source_files
from ..data.files import StrPath, is_standard_stream, shorten_paths, spool_input
from ..data.formats.detection import detect_format
from ..data.formats.reading import NoPoemsError
from ..data.formats.token_tables import is_token_table, read_table_blocks
from ..data.segments import Segment, Segmenter, split_into_sentences
from ..errors import MouvanceError
from ..models.lemmatizer.lemmatizer import Lemmatizer
from .annotated_poem import AnnotatedSegment
from .corrections import LemmaCorrector
from .model_selection import open_model, sample_tokens, select_language, select_model

logger = logging.getLogger(__name__)


class InputFile(NamedTuple):
    path: Path
    name: str  # For messages and the `file` column. It names no directory above the input.
    relative_path: Path  # Its path in an output directory.
    is_from_directory: bool = False

    @property
    def absolute_parts(self) -> tuple[str, ...]:
        """The parts of the absolute path, in NFC, or the name of a stream that has no path."""
        path = self.path.absolute() if self.name.endswith(self.path.name) else Path(self.name)
        return Path(normalize("NFC", os.path.normpath(path))).parts


@dataclass
class AnnotationJob:
    """A context manager that holds the inputs, the model and the corrections of one job.

    If `model` is None, all inputs must be in the language of the same released model.
    `skipped_counts` counts what was not annotated, by a description for the summary.
    """

    inputs: Inputs
    model: StrPath | None = None
    tokenized: bool = False
    encoding: str = "utf-8"
    corrections: StrPath | Sequence[StrPath] = ()
    n_best: int = 1
    skipped_counts: Counter[str] = field(default_factory=Counter)
    token_count: int = 0

    def __enter__(self) -> Self:
        # Report an invalid sheet before the model is loaded.
        self._corrector = (
            LemmaCorrector(self.sheet_paths, self.encoding) if self.sheet_paths else None
        )
        if isinstance(self.inputs, Iterator):
            self.inputs = list(self.inputs)
        paths = drop_duplicate_volumes(get_input_paths(self.inputs))
        self.poems = [] if paths else read_poems(self.inputs, allow_prose=True)
        with ExitStack() as exit_stack:
            self.input_files = [
                input_file
                for path, short_path in zip(paths, shorten_paths(paths), strict=True)
                for input_file in self._open_input(path, short_path, exit_stack)
            ]
            self._exit_stack = exit_stack.pop_all()
        return self

    def __exit__(self, *exception_info: Any) -> None:
        self._exit_stack.__exit__(*exception_info)

    @property
    def sheet_paths(self) -> Sequence[StrPath]:
        if isinstance(self.corrections, str | os.PathLike):
            return [self.corrections]
        return self.corrections

    @cached_property
    def lemmatizer(self) -> Lemmatizer:
        if self.model is None:
            self.model = select_model(self._sample_inputs())
        return open_model(self.model)

    @cached_property
    def segmenter(self) -> Segmenter:
        return self._build_segmenter(self.skipped_counts)

    @cached_property
    def corrector(self) -> LemmaCorrector | None:
        """The corrections, matched to the whole input in a pass that does not run the model."""
        if self._corrector:
            segmenter = self._build_segmenter(Counter())
            paths = {file.name: file.absolute_parts for file in self.input_files}
            self._corrector.match_poems(self._segment_inputs(self.input_files, segmenter), paths)
        return self._corrector

    def annotate_inputs(self, input_files: Sequence[InputFile]) -> Iterator[AnnotatedSegment]:
        """Annotate `input_files`, or the job's poems if its inputs are not files."""
        return self.annotate_and_correct(self._segment_inputs(input_files, self.segmenter))

    def annotate_and_correct(self, segments: Iterable[Segment]) -> Iterator[AnnotatedSegment]:
        annotated = annotate_segments(self.lemmatizer, self._count_tokens(segments), self.n_best)
        if self.corrector:
            return self.corrector.correct_segments(annotated, self.lemmatizer)
        return annotated

    def reset_counts(self) -> None:
        self.token_count = 0
        self.skipped_counts.clear()

    def log_summary(self) -> None:
        file_count = len(self.input_files)
        input_name = self.input_files[0].name if file_count == 1 else f"{file_count:,} files"
        logger.info(
            f"Lemmatized {self.token_count:,} tokens of {input_name} with the model {self.model}"
        )
        self.log_omissions()

    def log_omissions(self) -> None:
        """Log the decisions that were not applied, and the material that was not lemmatized."""
        if self.corrector:
            self.corrector.log_summary()
        self.segmenter.log_notices()
        for description, count in self.skipped_counts.items():
            if count:
                logger.warning(f"Skipped {description}: {count:,}")

    def _build_segmenter(self, skipped_counts: Counter[str]) -> Segmenter:
        selector = partial(select_language, self.lemmatizer)
        elisions = self.lemmatizer.elisions
        splits_tokens = self.lemmatizer.splitter is not None
        return Segmenter(
            self.tokenized, elisions, self.encoding, skipped_counts, selector, splits_tokens
        )

    def _open_input(self, path: Path, short_path: str, exit_stack: ExitStack) -> list[InputFile]:
        """Return the file at `path`, or the files of the directory at `path`."""
        if not path.is_dir():
            file_path, name = exit_stack.enter_context(spool_input(path))
            # Report a missing file before the model is loaded.
            detect_format(file_path, self.encoding)
            name = name if is_standard_stream(path) else short_path
            return [InputFile(file_path, name, Path(file_path.name))]
        file_paths = find_source_files(path, self.encoding, is_token_table)
        if not file_paths:
            raise MouvanceError(f"the directory {path} contains no file to lemmatize")
        input_files = []
        for file_path in drop_duplicate_volumes(file_paths):
            relative_path = file_path.relative_to(path)
            name = Path(short_path, relative_path).as_posix()
            if file_path.is_dir():  # Its files are the pages of one document.
                # An output's suffix replaces this one, instead of a part of the directory's name.
                relative_path = relative_path.parent / f"{file_path.resolve().name}.xml"
            input_files.append(InputFile(file_path, name, relative_path, is_from_directory=True))
        return input_files

    def _sample_inputs(self) -> dict[str, list[str]]:
        """Return the first tokens of each input by its name, without needing a model."""
        segmenter = Segmenter(encoding=self.encoding)
        if self.poems:
            return {"the text": sample_tokens(self._segment_poems(segmenter))}
        return {
            input_file.name: sample_tokens(self._segment_file(input_file, segmenter))
            for input_file in self.input_files
        }

    def _segment_inputs(
        self, input_files: Sequence[InputFile], segmenter: Segmenter
    ) -> Iterator[Segment]:
        yield from self._segment_poems(segmenter)
        for input_file in input_files:
            yield from self._segment_file(input_file, segmenter)

    def _segment_file(self, input_file: InputFile, segmenter: Segmenter) -> Iterator[Segment]:
        if is_token_table(input_file.path, self.encoding):
            yield from _segment_token_table(input_file, self.encoding)
            return
        try:
            yield from segmenter.segment_file(input_file.path, input_file.name)
        except NoPoemsError:
            if not input_file.is_from_directory:
                raise
            segmenter.skipped_counts[f"files with no text, such as {input_file.name}"] += 1

    def _segment_poems(self, segmenter: Segmenter) -> Iterator[Segment]:
        return chain.from_iterable(segmenter.segment_poem(poem, "") for poem in self.poems)

    def _count_tokens(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Yield `segments` unchanged, adding their tokens to `token_count`."""
        for segment in segments:
            self.token_count += len(segment.words)
            yield segment


def _segment_token_table(input_file: InputFile, encoding: str) -> Iterator[Segment]:
    """Yield a segment for each sentence, whose line number is that of its first row."""
    poem_id = normalize("NFC", input_file.path.stem)
    for block in read_table_blocks(input_file.path, encoding):
        text, line_number = " ".join(block.forms), block.first_line_number
        yield Segment(
            block.forms, text, input_file.name, poem_id, line_number, is_sentence=True, origin=block
        )


def annotate_segments(
    lemmatizer: Lemmatizer, segments: Iterable[Segment], n_best: int = 1
) -> Iterator[AnnotatedSegment]:
    """Pair each segment with its tokens' annotations, which have up to `n_best` lemmas each.

    The model reads sentences, whose boundaries can differ from those of the segments.
    """
    input_segments, output_segments = tee(segments)
    annotations = chain.from_iterable(
        chain.from_iterable(
            lemmatizer.annotate(split_into_sentences(group), n_best, split_tokens=not has_words)
            for has_words, group in groupby(input_segments, attrgetter("has_syntactic_words"))
        )
    )
    return ((segment, list(islice(annotations, len(segment.words)))) for segment in output_segments)
