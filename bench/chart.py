"""Draws workloads.py's speed-ups as an SVG: python bench/chart.py TITLE < figures.jsonl > docs/images/speed.svg"""

import json
import sys
from html import escape

LABELS = {
    "detect": "Detect objects",
    "search": "Search photos",
    "join": "Join 50 x 250",
    "phone": "12 MP photos",
    "trickle": "One-row calls",
}
COLOURS = {"tuned": "#9aa0a6", "exact": "#1a73e8", "fast": "#188038"}
NAMES = {"tuned": "expert's Python server", "exact": "infergate", "fast": "infergate, precision: fast"}
LEFT, WIDTH, BAR, TOP = 120, 480, 15, 62


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, server: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR - 2}" fill="{COLOURS[server]}"/>'


def main() -> None:
    lines = {line.get("workload"): line for line in map(json.loads, sys.stdin) if "exact" in line}
    scale = WIDTH / max(lines[name][server]["speedup"] for name in LABELS for server in COLOURS)
    height = TOP + 4 * BAR * len(LABELS)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" font-family="sans-serif">')
    print('<rect width="100%" height="100%" fill="white"/><g font-size="12">')
    print(text(10, 20, sys.argv[1], 'font-size="14" font-weight="bold"'))
    for n, server in enumerate(COLOURS):
        x = LEFT + (0, 180, 280)[n]
        print(bar(x, 34, BAR - 2, server) + text(x + 18, 45, NAMES[server]))
    for row, (name, label) in enumerate(LABELS.items()):
        print(text(LEFT - 10, TOP + (4 * row + 1.75) * BAR, label, 'text-anchor="end"'))
        for n, server in enumerate(COLOURS):
            speedup, y = lines[name][server]["speedup"], TOP + (4 * row + n) * BAR
            print(bar(LEFT, y, speedup * scale, server) + text(LEFT + speedup * scale + 5, y + 11, f"{speedup:.1f}x"))
    print("</g></svg>")


if __name__ == "__main__":
    main()
