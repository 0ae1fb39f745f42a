"""Finds an operator's tables, and cuts them into records of text."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from .._errors import argument_error

_DELIMITERS = ",;\t|"
_KEY_COLUMN = "input_shapes"
_OTHER_CARD = re.compile(r"arch(?!35$)\d+|ascend(?!950)\d\w*", re.IGNORECASE)
_NO = ("0", "0.0", "false", "no", "n", "off")
_YES = ("", "1", "1.0", "true", "yes", "y", "on")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2212\u00a0\uff08\uff09\uff0c", "''\"\"- (),", "\u200b\ufeff")


@dataclass(frozen=True)
class Record:
    """The cells of a row that are not empty, by column. `fault` says why they cannot be trusted."""

    table: str
    line: int
    cells: dict[str, str]
    fault: str = ""

    def is_wanted(self) -> bool:
        """Whether it is enabled, and for this card. A row with a fault is, so that the fault is seen."""
        series = re.findall(r"-?\w+", self.cells.get("soc_series", "").lower())
        chosen = [name for name in series if name[0] != "-" and name != "none"]
        is_ours = not chosen or any("950" in name for name in chosen)
        is_excluded = any(name[0] == "-" and "950" in name for name in series)
        return bool(self.fault) or is_ours and not is_excluded and self.cells.get("is_enabled", "").lower() not in _NO


def tables_of(folder: Path) -> list[Path]:
    root = folder / "tests" / "st"
    found = sorted(root.rglob("ttk_kernel_*.csv"))
    return [path for path in found if not any(map(_OTHER_CARD.fullmatch, path.relative_to(root).parts))]


def read_table(path: Path) -> list[Record]:
    try:
        data = path.read_bytes()
    except OSError as cause:
        raise argument_error(f"cannot read {path}: {cause.strerror}") from None
    # Only remarks hold anything but ASCII, so it does not matter which code page those are in.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    lines = io.StringIO(text, newline=None).readlines()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    start, delimiter, columns = _header(path, lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    records, line = [], start + 1
    for raw in reader:
        cells = [cell.translate(_TYPOGRAPHY).strip() for cell in raw]
        if any(cells) and not cells[0].startswith("#") and _KEY_COLUMN not in map(_column, cells):
            named = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
            records.append(Record(str(path), line, named, _fault(named, cells, columns)))
        line = start + reader.line_num + 1
    return records


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The number of the line that names the columns, its delimiter, and their names. A title may be above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            columns = [_column(cell) for cell in line.split(delimiter)]
            if _KEY_COLUMN in columns:
                if twice := [column for column in columns if column and columns.count(column) > 1]:
                    raise argument_error(f"{path}:{number} has the column `{twice[0]}` twice")
                return number, delimiter, columns
    raise argument_error(f"{path} has no column `{_KEY_COLUMN}`; a table is CSV in UTF-8, with a header")


def _column(cell: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower()))


def _fault(named: dict[str, str], cells: list[str], columns: list[str]) -> str:
    if any(cells[len(columns) :]):
        return f"the row has {len(cells)} cells for {len(columns)} columns; a cell with a comma needs quotes"
    if named.get("is_enabled", "").lower() not in _YES + _NO:
        return f"`is_enabled` is `{named['is_enabled']}`, and not true or false"
    return ""
