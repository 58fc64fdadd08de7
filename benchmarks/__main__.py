"""Run the benchmarks, and rewrite their figures in docs/.

    python -m benchmarks DATA_DIR [--quick] [--only NAME] [--fresh]

Each run's result is kept in benchmarks/results/NAME, so an interrupted pass resumes. A table named TABLE
replaces whatever stands between `<!-- TABLE -->` and `<!-- /TABLE -->` in any page. --quick only prints.
"""

import re
import shutil
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from benchmarks.command import parser_for, show
from benchmarks.results import FOLDER

BENCHMARKS = (
    *("curves", "audit", "linking", "speed", "paper", "paper_attempts", "starting_weights"),
    *("end_to_end", "refined", "forecast", "workbench", "formats", "detection", "importing", "load"),
)
DOCS = Path(__file__).parent.parent / "docs"
BLOCK = re.compile(r"<!-- (\S+) -->.*?<!-- /\1 -->", re.DOTALL)


def rewrite(docs: Path, tables: Mapping[str, str]) -> set[str]:
    """Returns the names of the tables that found a block."""
    placed = set()

    def filled(block: re.Match[str]) -> str:
        if (name := block[1]) not in tables:
            return block[0]
        placed.add(name)
        return f"<!-- {name} -->\n\n{tables[name]}\n\n<!-- /{name} -->"

    for page in docs.rglob("*.md"):
        text = page.read_text(encoding="utf-8")
        if (rewritten := BLOCK.sub(filled, text)) != text:
            page.write_text(rewritten, encoding="utf-8")
    return placed


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append", help="may be repeated; default: all")
    parser.add_argument("--fresh", action="store_true", help="first delete these benchmarks' kept results")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there is no folder {options.data}")

    modules = {name: import_module(f"benchmarks.{name}") for name in options.only or BENCHMARKS}
    if options.fresh and not options.quick:
        for name in modules:
            if (FOLDER / name).exists():
                shutil.rmtree(FOLDER / name)
    for module in modules.values():
        tables = module.tables(options.data, options.quick)
        show(tables)
        if not options.quick:
            for name in sorted(tables.keys() - rewrite(DOCS, tables)):
                print(f"No page in {DOCS} has a block for the table {name}.", file=sys.stderr)


if __name__ == "__main__":
    main()
