"""Write what derives from the code: the two schemas, and the reference tables in docs/.

Run it after changing a setting, a suite key or a row key. A test fails until then.
"""

import json
import re
from pathlib import Path

from leanbench.results.checks import result_schema
from leanbench.results.row import COLUMNS, LADDER_ENDS, ROLES
from leanbench.settings import SETTINGS
from leanbench.suite.schema import SUITE

ROOT = Path(__file__).parent.parent


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cells) + " |\n" for cells in lines)


def described(rules):
    choices = ", ".join(f"`{choice}`" for choice in rules.get("enum", ()) if choice)
    return rules["description"] + (f" One of {choices}." if choices else "")


def tables():
    columns = result_schema()["properties"]
    settings = [(f"`{s.key}`", s.shown_default, described(s.schema)) for s in SETTINGS.values()]
    keys = [
        (f"`{key}`", type(column.blank).__name__, described(columns[key]))
        for key, column in COLUMNS.items()
    ]
    ends = [(f"`{end}`", why) for end, why in LADDER_ENDS.items()]
    return {
        "settings": table(("Key", "Default", "Meaning"), settings),
        "row keys": table(("Key", "Type", "Meaning"), keys),
        "roles": table(("`role`", "The row"), [(f"`{role}`", why) for role, why in ROLES.items()]),
        "ladder ends": table(("`ladder_end`", "The ladder ended because"), ends),
    }


def generated():
    """Each file's path, and the text that it should have."""
    for name, schema in (("suite", SUITE), ("result", result_schema())):
        yield ROOT / "schemas" / f"{name}.schema.json", json.dumps(schema, indent=2) + "\n"
    marked = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    for page in sorted((ROOT / "docs").glob("*.md")):
        text = page.read_text(encoding="utf-8")
        yield page, marked.sub(lambda found: found[1] + tables()[found[2]] + found[3], text)


if __name__ == "__main__":
    for path, text in generated():
        path.write_text(text, encoding="utf-8")
