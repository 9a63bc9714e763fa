"""What users may depend on: it agrees with itself, and changes only on purpose.

To list something new: python tests/cli/test_surface.py
"""

import ast
import collections
import importlib
import inspect
import re
import typing
from pathlib import Path

import gymnasium
import pytest
import typer

import craftlab
from craftlab.cli.app import build
from craftlab.combat.settings import Settings

LISTING = Path(__file__).with_name("public.txt")
PACKAGE = Path(craftlab.__file__).parent
OWN_VALUES = {"--out", "--resume", "--server"}
"""Their metavar says which values the command takes, such as a folder here and a run's id on a worker."""
INNER_VARIABLES = {"CRAFTLAB_INSTALLER", "CRAFTLAB_PROGRAM"}
"""Only `./run` sets them."""


def walk(command, path="craftlab"):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from walk(child, f"{path} {name}")


TREE = dict(walk(typer.main.get_command(build())))
COMMANDS = {path: it for path, it in TREE.items() if not hasattr(it, "commands")}
PARAMETERS = [(path, it) for path, command in TREE.items() for it in command.params]


def spelling(parameter):
    return parameter.metavar if parameter.param_type_name == "argument" else parameter.opts[0]


def kind(parameter):
    """Whatever its range, and whether or not it can be left out or repeated."""
    annotation = parameter.type_descriptor.annotation
    return next(iter(typing.get_args(annotation)), annotation)


def test_one_name_has_one_help_line_one_type_and_one_metavar():
    meanings = collections.defaultdict(dict)
    for path, it in PARAMETERS:
        values = () if spelling(it) in OWN_VALUES else (kind(it), it.metavar)
        meanings[spelling(it)][it.help.removesuffix(" Repeatable."), *it.secondary_opts, *values] = path
    assert {name: found for name, found in meanings.items() if len(found) > 1} == {}
    assert len(meanings) > 80


def test_each_flag_is_declared_once():
    lines = [
        ast.unparse(keyword.value)
        for path in (PACKAGE / "cli").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("typer.Option", "typer.Argument")
        for keyword in node.keywords
        if keyword.arg == "help"
    ]
    assert len(lines) > 80 and [line for line, count in collections.Counter(lines).items() if count > 1] == []


@pytest.mark.parametrize("path", TREE)
def test_help_is_whole(path):
    command = TREE[path]
    assert not command.get_short_help_str(66).endswith("..."), "its first sentence must fit the list of commands"
    assert path not in COMMANDS or "--json" in map(spelling, command.params)
    for it in command.params:
        assert it.help.endswith(".") and (it.metavar or it.is_flag), spelling(it)


def public():
    for path, command in TREE.items():
        yield path
        for it in command.params:
            words = [spelling(it), *it.secondary_opts] if it.param_type_name == "option" else []
            value = it.metavar and it.metavar + "..." * bool(it.multiple or it.nargs == -1)
            default = it.show_default if isinstance(it.show_default, str) else it.default
            ending = (
                "(required)" if it.required else default not in (None, "") and default is not False and f"= {default}"
            )
            yield " ".join(filter(None, [path, *words, value, ending]))
    for file in sorted(PACKAGE.rglob("__init__.py")):
        if "__all__" in file.read_text("utf-8"):
            package = importlib.import_module(".".join(file.parent.relative_to(PACKAGE.parent).parts))
            for name in package.__all__:
                found = getattr(package, name)
                yield f"{package.__name__}.{name}"
                for argument in inspect.signature(found).parameters if inspect.isfunction(found) else ():
                    yield f"{package.__name__}.{name}({argument})"
    yield from environments()
    sources = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    yield from (f"${name}" for name in sorted(set(re.findall(r'"(CRAFTLAB_[A-Z_]+)"', sources)) - INNER_VARIABLES))


def environments():
    yield from (f"an environment's setting: {name}" for name in Settings.model_fields)
    for name, spec in gymnasium.registry.items():
        if spec.namespace == "craftlab":
            for maker, entry in (("make", spec.entry_point), ("make_vec", spec.vector_entry_point)):
                keywords = inspect.signature(gymnasium.envs.registration.load_env_creator(entry)).parameters
                yield from (f"gymnasium.{maker} {name} ({keyword})" for keyword in keywords)


def test_nothing_public_goes_or_comes_unlisted():
    listed, found = set(LISTING.read_text("utf-8").splitlines()), set(public())
    assert sorted(listed - found) == [], "users depend on these, so they must stay"
    assert sorted(found - listed) == [], "once released they must stay; to list them: python tests/cli/test_surface.py"


if __name__ == "__main__":
    LISTING.write_text("".join(f"{line}\n" for line in public()), "utf-8")
