"""Escaping text for LaTeX, and the preamble that lets every TeX engine typeset that text."""

import re

_FONT_PREAMBLE = r"""\usepackage{iftex}
\iftutex
  \usepackage{fontspec}
  \tracinglostchars=2
  % The last of these that is installed is used. Name another for a script that it lacks.
  \newcommand{\tryfont}[1]{\IfFontExistsTF{#1}{\setmainfont{#1}}{}}
  \tryfont{DejaVu Serif}\tryfont{Times New Roman}\tryfont{Noto Serif}
  \tryfont{Charis SIL}\tryfont{Gentium Plus}\tryfont{Junicode}
\else
  % pdflatex prints a letter that it does not know as its code.
  \usepackage[T1]{fontenc}
  \newcommand{\tryletter}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
    \DeclareUnicodeCharacter{#2}{{\tiny[U+#2]}}\fi}
LETTERS\fi
"""
_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "{}$&#_%"}
    # Without braces, these could be parsed as part of a preceding command.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "\xad": "-"}
    | {"|": r"\textbar{}"}
    | dict.fromkeys(map(chr, [*range(32), *range(127, 160)]), "\ufffd")
)
_LIGATURE = re.compile(r"([-',])(?=\1)")


def escape_latex(text: str) -> str:
    """Return LaTeX source that prints `text` literally. Control characters become U+FFFD."""
    return _LIGATURE.sub(r"\1{}", text.translate(_ESCAPES))


def build_font_preamble(body: str) -> str:
    """Return the preamble lines with which pdfLaTeX, XeLaTeX and LuaLaTeX all compile `body`."""
    non_ascii_letters = sorted(letter for letter in set(body) if not letter.isascii())
    declarations = "".join(
        f"  \\tryletter{{{letter}}}{{{ord(letter):04X}}}\n" for letter in non_ascii_letters
    )
    return _FONT_PREAMBLE.replace("LETTERS", declarations)
