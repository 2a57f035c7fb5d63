"""Reads what the code offers. `make.py` records it, and the tests compare today's with that."""

import dis
import inspect
from importlib import import_module

import click


def commands():
    """Each command's flags and arguments. The name of the program itself is the empty one."""
    main = import_module("pipeline.cli").main
    context = click.Context(main, **main.context_settings)
    found = {"": main} | {n: main.get_command(context, n) for n in main.list_commands(context)}
    return {name: _command(command, context) for name, command in found.items()}


def _command(command, context):
    flags, arguments = {}, []
    for parameter in command.get_params(context):
        shape = {"required": parameter.required}
        if isinstance(parameter, click.Argument):
            arguments.append(shape | {"name": parameter.name, "many": parameter.nargs == -1})
            continue
        shape |= {"values": 0 if parameter.is_flag else parameter.nargs, "many": parameter.multiple}
        shape["choices"] = list(getattr(parameter.type, "choices", ()))
        flags |= dict.fromkeys(sorted(parameter.opts + parameter.secondary_opts), shape)
    return {"flags": flags, "arguments": arguments}


def spec_keys(schema, node=None, path=""):
    """Every key of the spec's JSON Schema as a dotted path, and each fixed value as `key=value`."""
    node = schema if node is None else node
    found = {f"{path}={value}" for value in node.get("enum", ())}
    for key, child in node.get("properties", {}).items():
        below = f"{path}.{key}".lstrip(".")
        found |= {below} | spec_keys(schema, child, below)
    if isinstance(child := node.get("additionalProperties"), dict):
        found |= spec_keys(schema, child, f"{path}.*")
    alike = [node.get("items"), *node.get("anyOf", ()), *node.get("oneOf", ())]
    if "$ref" in node:
        alike.append(schema["$defs"][node["$ref"].rpartition("/")[2]])
    for child in filter(None, [*alike, *node.get("allOf", ())]):
        found |= spec_keys(schema, child, path)
    return found


def describe(thing):
    if inspect.isclass(thing):
        own = [base for base in thing.__mro__ if base.__module__.startswith("pipeline")]
        members = {name for base in own for name in vars(base) if not name.startswith("_")}
        methods = {n: m for n, m in inspect.getmembers(thing, inspect.isroutine) if n in members}
        methods = {n: _parameters(m) for n, m in methods.items() if callable(m)}
        if inspect.isfunction(thing.__init__) or hasattr(thing, "__struct_fields__"):
            methods["__init__"] = _parameters(thing)
        return {
            "kind": "class",
            "attributes": sorted(members.union(*map(_assigned, own))),
            "abstract": sorted(getattr(thing, "__abstractmethods__", ())),
            "methods": methods,
        }
    if inspect.isroutine(inspect.unwrap(thing)):
        return {"kind": "function", "parameters": _parameters(thing)}
    return {"kind": "value"}


def _assigned(owner):
    """The public attributes that a class gives its instances."""
    names = set(inspect.get_annotations(owner))
    if inspect.isfunction(init := vars(owner).get("__init__")):
        names |= {step.argval for step in dis.get_instructions(init) if step.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_")}


def _parameters(function):
    """As written in a `def`, with `=` for any default."""
    words, starred = [], False
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not starred:
            words.append("*")
        starred = starred or each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + ("" if each.default is each.empty else "="))
    return ", ".join(words)


def accepts(new, old):
    """Whether every call that suited the parameters `old` suits `new`."""
    (was_placed, was), (placed, now) = _split(old), _split(new)
    return (
        placed[: len(was_placed)] == was_placed
        and all(name in now and (now[name] or not optional) for name, optional in was.items())
        and all(optional for name, optional in now.items() if name not in was)
    )


def _split(parameters):
    """The names that may be given by position, and whether each name may be left out."""
    placed = [word.rstrip("=") for word in parameters.partition("*")[0].split(", ") if word]
    words = [word for word in parameters.split(", ") if word not in ("", "*")]
    return placed, {word.rstrip("="): word[-1] == "=" or word[0] == "*" for word in words}
