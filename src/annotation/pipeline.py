"""The public functions that lemmatize strings, tables and files."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain

from ..data.cleaning import to_strings
from ..data.corpus import Inputs
from ..data.files import StrPath, open_output
from ..data.formats.token_tables import is_token_table
from ..data.overwriting.check import check_output_path
from ..data.segments import Segmenter, parse_tei_root
from ..data.tables import Table, write_tables
from ..errors import MouvanceError
from .job import AnnotationJob, annotate_segments
from .model_selection import open_model, sample_tokens, select_model
from .output_plan import OutputFile, plan_outputs
from .writers import AnnotationWriter


def lemmatize(
    text: str | Iterable[str], model: StrPath | None = None, tokenized: bool = False
) -> list[list[str]]:
    """Return the lemmas of each line of a string, or of each string in a collection.

    For many calls, it is faster to keep a `Lemmatizer` and call it directly.

    Args:
        text: A string, a list or Series of strings, or a DataFrame with a `text` column.
        model: The name of a released model, a model or run directory, or `OWNER/NAME` on the
            Hugging Face Hub. By default, the released model for the text's language.
        tokenized: Whether each line is a sentence that is split at whitespace only.

    Returns:
        A list of lemmas, one per token, for each line if `text` is a string, and otherwise for
        each item of `text`.

    Raises:
        MouvanceError: If `model` cannot be loaded, or if it is None and no released model matches
            the text's language.

    Example:
        >>> lemmatize(["paluellen herra", "caiken"])
        [['palvella', 'herra'], ['kaikki']]
    """
    if isinstance(text, str):
        texts, row_count = [text], len(text.splitlines())
    else:
        texts = to_strings(text["text"] if hasattr(text, "columns") else text)  # type: ignore[index]
        row_count = len(texts)
    if model is None:
        model = select_model({"the text": sample_tokens(Segmenter().segment_lines(texts))})
    lemmatizer = open_model(model)
    segmenter = Segmenter(tokenized, lemmatizer.elisions)
    segments = (
        segment
        for index, item in enumerate(texts)
        for segment in segmenter.segment_lines(item.splitlines(), poem_id=str(index))
    )
    lemmas: list[list[str]] = [[] for _ in range(row_count)]
    for segment, annotations in annotate_segments(lemmatizer, segments):
        row_index = segment.line_number - 1 if isinstance(text, str) else int(segment.poem_id)
        lemmas[row_index] += (annotation.guesses[0].lemma for annotation in annotations)
    return lemmas


def lemma_table(
    inputs: Inputs,
    model: StrPath | None = None,
    *,
    tokenized: bool = False,
    n_best: int = 1,
    overwrite: bool = False,
    corrections: StrPath | Sequence[StrPath] = (),
    encoding: str = "utf-8",
) -> Table:
    """Return a table with the annotation and the location of each token.

    Args:
        inputs: Anything that `read_poems` accepts, such as files, directories or a DataFrame.
        model: The model, as for `lemmatize`.
        tokenized: Whether each line is a sentence that is split at whitespace only.
        n_best: The maximum number of lemmas per token.
        overwrite: Whether to replace the lemmas and tags that the input already has.
        corrections: The path of a review sheet to apply, or several paths.
        encoding: The encoding of text files.

    Returns:
        A table with one row per token. Its columns are `token`, `lemma` and `confidence`; then
        `lemma_2`, `confidence_2` and so on up to `n_best`; the model's other layers; and `file`,
        `poem_id`, `line`, `label` and `position`.

    Raises:
        MouvanceError: If an input, a review sheet or the model cannot be read, or if `model` is
            None and no released model matches the language of all inputs.

    Example:
        >>> lemma_table("old.txt")["lemma"]
        ['palvella', 'herra', 'kaikki']
    """
    with AnnotationJob(inputs, model, tokenized, encoding, corrections, n_best) as job:
        writer = AnnotationWriter(
            job.lemmatizer.layers, True, n_best, overwrite, job.skipped_counts
        )
        table = writer.build_table(job.annotate_inputs(job.input_files))
        table.rows = list(table.rows)
        job.log_omissions()
    return table


def lemmatize_file(
    source: StrPath | Sequence[StrPath],
    output: StrPath | Sequence[StrPath] | None = None,
    model: StrPath | None = None,
    *,
    tokenized: bool = False,
    format: str | None = None,
    confidence: bool = False,
    n_best: int = 1,
    overwrite: bool = False,
    corrections: StrPath | Sequence[StrPath] = (),
    encoding: str = "utf-8",
) -> None:
    """Lemmatize files and directories of any size, as `mouvance lemmatize` does.

    Args:
        source: A file or directory, or several. `-` is standard input.
        output: A file or a directory, or several. None and `-` are standard output. In a directory,
            each input file gets its own output file, and TEI, CoNLL-U and VRT keep their format.
        model: The model, as for `lemmatize`.
        tokenized: Whether each line is a sentence that is split at whitespace only.
        format: `tsv`, `text`, `table`, `conllu`, `tei` or `vrt`. By default, the format that the
            extension of `output` implies, or `tsv` if there is no extension.
        confidence: Whether to add the probability that each lemma is correct.
        n_best: The maximum number of lemmas per token. Above 1, each has its confidence.
        overwrite: Whether to replace the lemmas and tags that the input already has.
        corrections: The path of a review sheet to apply, or several paths.
        encoding: The encoding of text files.

    Raises:
        MouvanceError: If an input, a review sheet or the model cannot be read; if `model` is None
            and no released model matches the language of all inputs; if the format does not support
            the inputs or the options; or if an output would overwrite a protected file.

    Example:
        >>> lemmatize_file("sermon.xml", "annotated.xml", "old-finnish", confidence=True)
    """
    with AnnotationJob(source, model, tokenized, encoding, corrections, n_best) as job:
        outputs = [output] if output is None or isinstance(output, str | os.PathLike) else output
        plans = [plan_outputs(job, path, format) for path in dict.fromkeys(outputs or [None])]
        protected_paths = [*(input_file.path for input_file in job.input_files), *job.sheet_paths]
        for output_file in chain(*plans):
            check_output_path(output_file.path, protected_paths)
            _check_format_options(output_file.format, confidence, n_best)
        writer = AnnotationWriter(
            job.lemmatizer.layers, confidence, n_best, overwrite, job.skipped_counts
        )
        for output_files in plans:
            job.reset_counts()  # Each output streams the whole input again.
            for output_file in output_files:
                _write_output(job, writer, output_file)
        job.log_summary()


def _check_format_options(output_format: str, confidence: bool, n_best: int) -> None:
    if n_best > 1 and output_format in ("text", "tei", "vrt"):
        raise MouvanceError(
            f"--n-best must be 1 with --format {output_format}, which stores one lemma per token, "
            f"got {n_best}"
        )
    if confidence and output_format == "text":
        raise MouvanceError("--confidence is not supported with --format text")


def _write_output(job: AnnotationJob, writer: AnnotationWriter, output_file: OutputFile) -> None:
    output_path, output_format, input_files = output_file
    keeps_columns = len(input_files) == 1 and is_token_table(input_files[0].path, job.encoding)
    if output_format == "table":
        build_table = writer.build_token_table if keeps_columns else writer.build_table
        write_tables([output_path], build_table(job.annotate_inputs(input_files)))
        return
    with open_output(output_path) as file:
        match output_format:
            case "tsv" if keeps_columns:
                writer.write_token_table(job.annotate_inputs(input_files), file)
            case "tsv":
                writer.write_tsv(job.annotate_inputs(input_files), file)
            case "text":
                writer.write_text(job.annotate_inputs(input_files), file)
            case "vrt":
                writer.write_vrt(job.annotate_inputs(input_files), file)
            case "conllu":
                file_names = [input_file.name for input_file in input_files]
                writer.write_conllu(job.annotate_inputs(input_files), file, file_names)
            case "tei":
                (input_file,) = input_files
                root = parse_tei_root(input_file.path)
                assert root is not None  # `plan_outputs` has checked that the input is TEI.
                segments = job.segmenter.segment_tei(root, input_file.path, input_file.name)
                writer.write_tei(job.annotate_and_correct(segments), file, root)
