"""Renews all that is copied from the code: `python -m tests.manual`.

In docs/, a table stands between `<!-- generated: NAME [ARGUMENT] -->` and `<!-- end -->`, and NAME
is one of TABLES. `ValueType` and the schema's lists of types and units copy `TYPES` and `UNITS`,
and `.env.example` the package's own.
"""

import json
import re

import click

from pipeline.cli import main
from pipeline.model.settings import Settings
from pipeline.parse.values import TYPES
from pipeline.parse.values.quantities import UNITS
from pipeline.spec import env_example
from tests.support.data import REPOSITORY

SCHEMA = REPOSITORY / "pipeline" / "spec" / "spec.schema.json"
RECORDS = REPOSITORY / "pipeline" / "model" / "spec.py"
HUGE = 10**9  # a bound this high only guards against overflow, and is not worth a reader's time


def schema_text():
    text = SCHEMA.read_text("utf-8")
    for key, names in (("as", TYPES), ("unit", UNITS)):
        text = re.sub(rf'(?s)("{key}": \{{.*?"enum": )\[.*?\]', rf"\1{json.dumps([*names])}", text)
    return text


def records_text():
    names = "".join(f'    "{name}",\n' for name in TYPES)
    return re.sub(r"(?<=ValueType = Literal\[\n)[^\]]*", names, RECORDS.read_text("utf-8"))


def keys(section=""):
    """The top-level keys, or all those of a section or of one of the schema's `$defs`."""
    schema = json.loads(schema_text())

    def rows(node, prefix):
        for name, key in node.get("properties", {}).items():
            yield f"`{prefix}{name}`", _meaning(key)
            if section:
                yield from rows(key, f"{prefix}{name}.")

    sections = {"": schema} | schema["$defs"] | schema["properties"]
    return [("Key", "Meaning"), *rows(sections[section], "")]


def _meaning(key):
    words = [re.sub(r"\S*[<$]\S*[^\s.]", r"`\g<0>`", key["description"])]
    if not set(key.get("enum", ())) <= set(words[0].split()):
        words.append(f"One of `{'`, `'.join(key['enum'])}`.")
    if "default" in key:
        words.append(f"Default: `{json.dumps(key['default'])}`.".replace('"', ""))
    if key.get("maximum", HUGE) < HUGE:
        words.append(f"At most {key['maximum']:,}.")
    return " ".join(words)


def commands():
    rows = [("Command", "Does")]
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        context = click.Context(command, **main.context_settings)
        usage = " ".join(["winnow", name, *command.collect_usage_pieces(context)[1:]])
        options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
        lines = [" ".join(command.help.split())]
        for option in options:
            flag = option.get_help_record(context)[0].replace("INTEGER RANGE", "N")
            if flag == "--json":
                usage += " [--json]"
            else:
                default = f" Default: {option.default}." if option.show_default else ""
                lines.append(f"`{flag}`{' (required)' * option.required}: {option.help}{default}")
        rows.append((f"`{usage}`", "<br>".join(lines)))
    return rows


def settings():
    """A row for each paragraph of env.example that sets something."""
    rows = [("Setting and default", "Meaning")]
    for paragraph in env_example().split("\n\n"):
        lines = [line.removeprefix("# ") for line in paragraph.splitlines()]
        named = [line for line in lines if line.split("=")[0].lower() in Settings.__struct_fields__]
        if named:
            meaning = " ".join(line for line in lines if line not in named)
            rows.append(("<br>".join(f"`{line}`" for line in named), meaning))
    return rows


TABLES = {"keys": keys, "commands": commands, "settings": settings}


def _table(marker):
    name, *arguments = marker[2].split()
    header, *rows = TABLES[name](*arguments)
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, *rows)]
    lines = [f"| {line} |\n" for line in lines]
    lines.insert(1, "|---" * len(header) + "|\n")
    return f"{marker[1]}\n\n{''.join(lines)}\n<!-- end -->"


def stale():
    """Each file that is out of date, with the text that it should have."""
    texts = {
        SCHEMA: schema_text(),
        RECORDS: records_text(),
        REPOSITORY / ".env.example": env_example(),
    }
    for page in REPOSITORY.glob("docs/*.md"):
        block = r"(?ms)^(<!-- generated: (.*?) -->)$.*?^<!-- end -->"
        texts[page] = re.sub(block, _table, page.read_text("utf-8"))
    return {file: text for file, text in texts.items() if text != file.read_text("utf-8")}


if __name__ == "__main__":
    for file, text in stale().items():
        file.write_text(text, "utf-8")
        print(f"renewed {file.relative_to(REPOSITORY)}")
