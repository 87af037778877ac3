"""Writes reference/python.md from the docstrings, and prints what they leave undescribed.

Run it after you change a public name or its docstring: python docs/make_python_reference.py
"""

import importlib
import re
import sys
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/reference/python.md"
PACKAGES = ("mpsim", "mpsim.models", "mpsim.experiments")
# Some public signatures mention these, but they may change in any release.
INTERNAL = {"Columns", "Directory", "Fibers", "Form", "Gates", "Netlist"}
PARSING = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
INTRODUCTION = """\
# Python reference

<!-- Do not edit. docs/make_python_reference.py writes this page from the docstrings. -->

This page describes every public name. For an introduction with examples, see
[the Python guide](../guide/python.md). In Python, `help(mpsim.run)` shows the same text.
"""


class Reference:
    """The text of the page, and the `problems` that were found while writing it."""

    def __init__(self):
        self.source = griffe.load("mpsim", search_paths=[ROOT], docstring_parser="google")
        self.problems = []
        self.returned = {}  # classes that are not exported, but that a public name gives you
        groups = {f"`{package}`": dict(self._exported(package)) for package in PACKAGES}
        self.exported = {found.path for group in groups.values() for found in group.values()}
        entries = {
            title: {name: self._entry(name, found) for name, found in group.items()}
            for title, group in groups.items()
        }
        others = {}
        while waiting := self.returned.keys() - others.keys():
            others |= {name: self._entry(name, self.returned[name]) for name in sorted(waiting)}
        entries["Other classes that you get back"] = dict(sorted(others.items()))

        blocks = [INTRODUCTION.rstrip()]
        for title, group in entries.items():
            links = (f"[{name.split('.')[-1]}](#{name.replace('.', '').lower()})" for name in group)
            blocks.append(f"**{title}**:\n" + ",\n".join(links))
        for title, group in entries.items():
            blocks += [f"## {title}", *group.values()]
        self.text = "\n\n".join(blocks) + "\n"

    def _exported(self, package):
        module = importlib.import_module(package)
        for name in sorted(module.__all__, key=str.lower):
            value = getattr(module, name)
            if f"{package}.{name}" not in PACKAGES:
                is_own = getattr(value, "__module__", "").startswith("mpsim")
                path = f"{value.__module__ if is_own else package}.{name}"
                found = self.source.modules_collection[path]
                yield f"{package}.{name}", found.final_target if found.is_alias else found

    def _entry(self, name, found, level=3):
        sections = found.docstring.parse(**PARSING) if found.docstring else []
        if not sections:
            self.problems.append(f"{name} has no docstring")
        blocks = [f"{'#' * level} `{name}`", f"```py\n{_signature(name, found)}\n```"]
        blocks += map(_markdown, sections)
        if found.is_function:
            self._follow(found.returns)
        elif found.is_attribute:
            self._follow(found.annotation)

        lists = [s.value for s in sections if s.kind.value in ("parameters", "attributes")]
        described = {item.name.lstrip("*") for items in lists for item in items}
        wanted = [parameter.name for parameter in _parameters(found)]
        for member in _own_members(found):
            if member.is_function or "property" in member.labels or member.docstring:
                blocks.append(self._entry(f"{name}.{member.name}", member, level + 1))
            elif member.is_attribute and _is_record(found):
                wanted.append(member.name)
                self._follow(member.annotation)
        self.problems += [f"{name} does not describe `{w}`" for w in wanted if w not in described]
        return "\n\n".join(blocks)

    def _follow(self, annotation):
        """Notes the classes that an annotation mentions, so that they are described too."""
        for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
            if isinstance(part, griffe.ExprName) and part.canonical_path.startswith("mpsim."):
                found = self.source.modules_collection[part.canonical_path]
                found = found.final_target if found.is_alias else found
                if (
                    found.is_class
                    and found.name not in INTERNAL
                    and found.path not in self.exported
                ):
                    self.returned[found.name] = found


def _is_record(found):
    return "dataclass" in found.labels or bool(
        {"NamedTuple", "TypedDict"} & {*map(str, found.bases)}
    )


def _own_members(found):
    """The public members of a class, without the methods that a documented base class has too."""
    if not found.is_class:
        return []
    inherited = {name for base in found.mro() for name in base.members}
    return [
        member
        for name, member in found.members.items()
        if not name.startswith("_") and (member.docstring or name not in inherited)
    ]


def _parameters(found):
    if found.is_class and not _is_record(found) and "__init__" in found.members:
        found = found.members["__init__"]
    return (
        [p for p in found.parameters if p.name not in ("self", "cls")] if found.is_function else []
    )


def _signature(name, found):
    name = name.split(".")[-1]
    if found.is_attribute:
        return f"{name}: {found.annotation}" if found.annotation else f"{name} = {found.value}"
    words = []
    for parameter in _parameters(found):
        kind = parameter.kind.value
        if kind == "keyword-only" and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(kind, "")
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = "" if stars or parameter.default is None else f" = {parameter.default}"
        words.append(f"{stars}{parameter.name}{annotation}{default}")
    if found.is_class and not words:
        return f"class {name}({', '.join(map(str, found.bases))})".removesuffix("()")
    start, end = (
        (f"class {name}(", ")") if found.is_class else (f"{name}(", f") -> {found.returns}")
    )
    line = start + ", ".join(words) + end
    return line if len(line) <= 88 else "\n".join([start, *(f"    {word}," for word in words), end])


def _markdown(section):
    kind = section.kind.value
    if kind == "text":
        return section.value
    if kind == "admonition":
        return f"**{section.title}**\n\n{section.value.description}"
    if kind in ("returns", "yields"):
        return f"**{kind.title()}:** " + " ".join(item.description for item in section.value)
    lines = ["**Arguments**" if kind == "parameters" else f"**{kind.title()}**", ""]
    for item in section.value:
        description = re.sub(r"\s*\n\s*", " ", item.description)
        lines.append(f"- `{item.annotation if kind == 'raises' else item.name}`: {description}")
    return "\n".join(lines)


if __name__ == "__main__":
    reference = Reference()
    PAGE.write_text(reference.text, encoding="utf-8", newline="\n")
    sys.exit("\n".join(reference.problems) or 0)
