"""Draws the table of the native benchmark as an SVG bar chart, in colours that suit light and dark pages."""

from html import escape
from statistics import fmean

# For each kernel and size in KiB, the twin's time over vfjit's.
Speeds = dict[str, dict[int, float]]

INK = "#7b818a"
COLOURS = ("#d9822b", "#2f81f7")
# A panel for each of these columns that the table has.
COLUMNS = ("AVX-512/wide", "AVX2/avx2")
# In pixels.
PANEL_WIDTH, LABEL_WIDTH, NATIVE_WIDTH = 305, 130, 190
TOP, ROW, BAR = 80, 17, 6
# A longer bar would reach the next panel.
LONGEST = 1.5


def speeds_in(table: str) -> dict[str, Speeds]:
    """Those of `COLUMNS` that the table has."""
    lines = [line for line in table.splitlines() if line.startswith("|")]
    titles, _, *rows = ([cell.strip(" `") for cell in line.split("|")] for line in lines)
    panels: dict[str, Speeds] = {column: {} for column in COLUMNS if column in titles}
    for row in (dict(zip(titles, cells, strict=True)) for cells in rows):
        if row["kernel"]:
            for column, speeds in panels.items():
                speeds.setdefault(row["kernel"], {})[int(row["KiB"])] = float(row[column])
    return panels


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw(panels: dict[str, Speeds], processor: str) -> str:
    first = next(iter(panels.values()))
    kernels = sorted(first, key=lambda kernel: -fmean(first[kernel].values()))
    colours = dict(zip(sorted(first[kernels[0]]), COLOURS, strict=True))
    width, bottom = LABEL_WIDTH + len(COLUMNS) * PANEL_WIDTH, TOP + len(kernels) * ROW
    title = "Speed of vfjit with every check on, where hand-written code with none is 1"

    parts = [f"<title>{title}</title>", text(8, 18, title, ' font-size="14" font-weight="bold"')]
    for place, (kib, colour) in enumerate(colours.items()):
        parts += [bar(8 + 90 * place, 33, 18, colour), text(32 + 90 * place, 40, f"{kib} KiB")]
    parts.append(text(8 + 90 * len(colours), 40, f"one core of {processor}"))
    for place, kernel in enumerate(kernels):
        parts.append(text(LABEL_WIDTH - 6, TOP + place * ROW + 10, kernel, ' text-anchor="end"'))
    for panel, (column, speeds) in enumerate(panels.items()):
        x = LABEL_WIDTH + panel * PANEL_WIDTH
        twin, engine = column.split("/")
        parts.append(text(x, TOP - 12, f"the {engine} engine beside {twin}", ' font-weight="bold"'))
        for place, kernel in enumerate(kernels):
            for index, (kib, colour) in enumerate(colours.items()):
                length = min(speeds[kernel][kib], LONGEST) * NATIVE_WIDTH
                parts.append(bar(x, TOP + place * ROW + index * BAR, length, colour))
        for speed in (0, 0.5, 1):
            at = x + speed * NATIVE_WIDTH
            parts.append(f'<path d="M{at:.0f} {TOP - 4}V{bottom}" stroke="{INK}" opacity="{max(speed, 0.5)}"/>')
            parts.append(text(at, bottom + 14, f"{speed:g}", ' text-anchor="middle"'))

    size = f'width="{width}" viewBox="0 0 {width} {bottom + 22}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([start, *parts, "</svg>\n"])
