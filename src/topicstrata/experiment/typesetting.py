"""Captioned tables as Markdown and as LaTeX."""

import re

import pandas as pd

Tables = dict[str, pd.DataFrame]  # By caption.

ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",  # After a line break it would open an argument, as would a star.
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    **{character: f"${character}$" for character in "<>|"},
}
START = r"""% Compile this file as it is, or \input it where booktabs and graphicx are loaded.
\expandafter\ifx\csname @nodocument\endcsname\relax \def\endoftables{}\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\def\endoftables{\end{document}}
\begin{document}
\fi
"""
TABLE = r"""\begin{table}[htbp]
\centering
\caption{%s}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{table}
"""


def markdown(note: str, tables: Tables) -> str:
    parts = [f"{note}\n"]
    for caption, table in tables.items():
        cells = table.astype(str).replace(r"\|", r"\\|", regex=True)
        parts.append(f"### {caption}\n\n{cells.to_markdown(index=False, disable_numparse=True)}\n")
    return "\n".join(parts)


def latex(note: str, tables: Tables) -> str:
    parts = [START, f"\\noindent {_escaped(note)}\n"]
    for caption, table in tables.items():
        cells = table.astype(str).map(_latex_cell).rename(columns=_escaped)
        parts.append(TABLE % (_escaped(caption), cells.to_latex(index=False)))
    return "\n".join([*parts, "\\endoftables\n"])


def _latex_cell(cell: str) -> str:
    bold = re.fullmatch(r"\*\*(.+)\*\*(.*)", cell)
    return rf"\textbf{{{_escaped(bold[1])}}}{_escaped(bold[2])}" if bold else _escaped(cell)


def _escaped(text: str) -> str:
    """pdfLaTeX stops at a letter that its fonts lack, so each becomes a question mark."""
    return re.sub(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]", "?", text.translate(str.maketrans(ESCAPES)))
