"""Decide which output files a job writes, in which format, and from which input files."""

from pathlib import Path
from typing import NamedTuple

from ..data.corpus import get_input_paths
from ..data.files import StrPath
from ..data.formats.detection import Format, detect_format
from ..data.overwriting.check import is_directory_name
from ..data.segments import parse_tei_root
from ..errors import MouvanceError
from .job import AnnotationJob, InputFile

FORMATS_BY_SUFFIX = {
    **dict.fromkeys((".tsv", ""), "tsv"),
    ".txt": "text",
    ".conllu": "conllu",
    ".vrt": "vrt",
    **dict.fromkeys((".xml", ".tei"), "tei"),
    **dict.fromkeys((".csv", ".xlsx", ".json", ".parquet"), "table"),
}
# The formats that can be written from any input. TEI and VRT need an input of the same format.
SUFFIXES_BY_FORMAT = {"tsv": ".tsv", "text": ".txt", "table": ".csv", "conllu": ".conllu"}


class OutputFile(NamedTuple):
    path: StrPath | None  # None and "-" are standard output.
    format: str
    input_files: list[InputFile]


def plan_outputs(
    job: AnnotationJob, output: StrPath | None, requested_format: str | None
) -> list[OutputFile]:
    """Return the files to write: one per input file if `output` is a directory, otherwise one.

    A path that ends in a slash is a directory. With several inputs, so is a path that does not
    exist and has no suffix.
    """
    formats = list(dict.fromkeys(FORMATS_BY_SUFFIX.values()))
    if requested_format not in (None, *formats):
        raise MouvanceError(f"--format must be one of {', '.join(formats)}, got {requested_format}")
    path = Path(output or "-")
    has_multiple_inputs = len(job.input_files) > 1 or any(
        input_file.is_from_directory for input_file in job.input_files
    )
    is_new_directory_name = not path.suffix and str(path) != "-" and not path.exists()
    is_directory = path.is_dir() or is_directory_name(output or "-")
    if is_directory or (has_multiple_inputs and is_new_directory_name):
        return _plan_directory(job, path, requested_format)
    return [_plan_single_file(job, output, requested_format)]


def _plan_single_file(
    job: AnnotationJob, output: StrPath | None, requested_format: str | None
) -> OutputFile:
    suffix_format = FORMATS_BY_SUFFIX.get(Path(output or "-").suffix.lower())
    output_format = requested_format or suffix_format
    if output_format is None:
        raise MouvanceError(
            f"cannot infer the output format from the name {output}. Specify --format, or use one "
            f"of the extensions {', '.join(filter(None, FORMATS_BY_SUFFIX))}"
        )
    if suffix_format == "table" and output_format != "table":
        raise MouvanceError(
            f"--format {output_format} conflicts with the extension of {output}, "
            "which requires --format table"
        )
    if output_format not in SUFFIXES_BY_FORMAT:
        input_formats = [_detect_round_trip_format(file, job.encoding) for file in job.input_files]
        if input_formats != [output_format]:
            raise MouvanceError(
                f"--format {output_format} requires exactly one {output_format.upper()} file as "
                "input. For several files, specify a directory with -o; for other inputs, use "
                "another format."
            )
    return OutputFile(output, output_format, job.input_files)


def _plan_directory(
    job: AnnotationJob, output_directory: Path, requested_format: str | None
) -> list[OutputFile]:
    outputs_by_path: dict[Path, OutputFile] = {}
    for input_file in job.input_files:
        input_format = _detect_round_trip_format(input_file, job.encoding)
        output_format = requested_format or input_format or "tsv"
        path = output_directory / input_file.relative_path
        if output_format != input_format:
            if output_format not in SUFFIXES_BY_FORMAT:
                raise MouvanceError(
                    f"--format {output_format} requires {output_format.upper()} input, but "
                    f"{input_file.name} has another format. Omit --format."
                )
            path = path.with_suffix(SUFFIXES_BY_FORMAT[output_format])
        if path in outputs_by_path:
            previous_name = outputs_by_path[path].input_files[0].name
            raise MouvanceError(
                f"{previous_name} and {input_file.name} would both be written to {path}"
            )
        outputs_by_path[path] = OutputFile(path, output_format, [input_file])
    for input_path in get_input_paths(job.inputs):
        if output_directory.resolve().is_relative_to(Path(input_path).resolve()):
            raise MouvanceError(
                f"the output directory {output_directory} must be outside the input directory "
                f"{input_path}"
            )
    return list(outputs_by_path.values())


def _detect_round_trip_format(input_file: InputFile, encoding: str) -> str | None:
    """Return the output format that preserves the file's markup, or None if there is none."""
    file_format = detect_format(input_file.path, encoding)
    if file_format is Format.XML:
        return "tei" if parse_tei_root(input_file.path) is not None else None
    return {Format.CONLLU: "conllu", Format.VRT: "vrt"}.get(file_format)
