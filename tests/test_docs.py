"""The docs' examples are run, and their generated part is current."""

import re
from pathlib import Path

import pytest

from craftlab.npc.tools import TOOLS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TOOLS_PAGE = ROOT / "docs/tools.md"


def examples(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [pytest.param(code, id=page.stem) for page in PAGES for code in pattern.findall(page.read_text("utf-8"))]


def tools_page():
    rows = ["| Tool | Does | Arguments (optional in brackets) | Codes (`done` in bold) |", "|---|---|---|---|"]
    for tool in TOOLS.values():
        arguments = []
        for name, field in tool.arguments.model_fields.items():
            default = f" = {field.default}" if not field.is_required() and field.default is not None else ""
            label = f"`{name}`" if field.is_required() else f"[`{name}`{default}]"
            arguments.append(f"{label}: {field.description}" if field.description else label)
        codes = [*(f"**`{code}`**" for code in tool.succeeds), *(f"`{code}`" for code in tool.blocks)]
        rows.append(f"| `{tool.name}` | {tool.description} | {'<br>'.join(arguments)} | {', '.join(codes)} |")
    table = "<!-- tools -->\n" + "\n".join(rows) + "\n<!-- end -->"
    return re.sub(r"<!-- tools -->.*<!-- end -->", lambda _: table, TOOLS_PAGE.read_text("utf-8"), flags=re.DOTALL)


def test_the_tool_reference_is_current():
    assert TOOLS_PAGE.read_text("utf-8") == tools_page(), "run: python tests/test_docs.py"


@pytest.mark.parametrize("code", examples("yaml"))
async def test_scenario_examples_run(code, tmp_path):
    from support import play

    run = await play(tmp_path, code)
    assert run.transcript.final.status == "success", run.transcript.final.why
    assert all(step.result.status != "invalid" for step in run.transcript.steps)


@pytest.mark.parametrize("code", examples("yml"))
async def test_scenario_examples_that_need_a_service_are_valid(code, tmp_path):
    from support import load

    assert any(role.model for role in (await load(tmp_path, code)).actors.values())


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(code):
    assert "assert" in code
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / target if target else page).read_text("utf-8", errors="replace")
        headings = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in re.findall(r"^#+ (.*)", text, re.M)]
        assert not anchor or anchor in headings


if __name__ == "__main__":
    TOOLS_PAGE.write_text(tools_page(), "utf-8")
