"""Draws bars as SVG, in a panel for each kind of service."""

from collections.abc import Mapping
from html import escape

_PANEL, _BAR, _NAMES, _ROW = 170, 110, 100, 24


def bars(title: str, panels: Mapping[str, Mapping[str, float]]) -> str:
    """Each panel has a scale of its own. The first bar is the one that stands out."""
    names = list(next(iter(panels.values())))
    width, height = _NAMES + _PANEL * len(panels), 64 + _ROW * len(names)
    parts = [
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="10" y="20" font-weight="bold">{escape(title)}</text>',
        *(f'<text x="10" y="{70 + _ROW * row}">{escape(name)}</text>' for row, name in enumerate(names)),
    ]
    for column, (panel, values) in enumerate(panels.items()):
        left = _NAMES + _PANEL * column
        parts.append(f'<text x="{left}" y="46" fill="#555">{escape(panel)}</text>')
        for row, value in enumerate(values.values()):
            length, top, colour = _BAR * value / max(values.values()), 57 + _ROW * row, "#999" if row else "#1668b8"
            parts.append(f'<rect x="{left}" y="{top}" width="{length:.1f}" height="17" fill="{colour}"/>')
            parts.append(f'<text x="{left + length + 5:.1f}" y="{top + 13}">{value:,.{int(value < 100)}f}</text>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
    return "\n".join([f'{head} font-size="13" fill="#222">', *parts, "</svg>\n"])
