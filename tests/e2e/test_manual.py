"""The manual's commands, task files and links, read from its pages."""

import json
import re
import subprocess

import pytest

from harness import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
PAGES += sorted(ROOT.glob("docs/*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def block(name, containing):
    (found,) = [text for text in blocks(ROOT / "docs" / name, "sh") if containing in text]
    return found


def shell(rig, script, **env):
    """Runs a block as a reader would, beside the manual's examples."""
    if not (rig.folder / "docs").exists():
        (rig.folder / "docs").symlink_to(ROOT / "docs")
        (rig.folder / "bin").mkdir()
        (rig.folder / "bin/tutela").symlink_to(rig.binary)
    script = f'PATH="{rig.folder}/bin:$PATH"\numask 022\n{script}'
    process = rig.spawn("bash", "-ec", script, env=env, stdout=subprocess.PIPE)
    output = process.popen.communicate()[0].decode()
    assert process.popen.returncode == 0, process.log
    return output


def ball_sorting_hub(rig):
    task = rig.run("init", "--world", "ball-sorting")
    return rig.hub(task, data=rig.folder / ".tutela/ball-sorting")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []


def test_every_task_file_is_valid(rig):
    tasks = [text for page in PAGES for text in blocks(page, "toml")]
    assert len(tasks) >= 3
    for text in tasks:
        path = rig.path("task", ".toml")
        path.write_text(text if text.startswith("name") else f'name = "part"\n{text}')
        rig.run("check", path)


def test_every_command_has_the_options_that_it_is_shown_with(rig):
    text = "\n".join(text for page in PAGES for text in blocks(page, "sh"))
    commands = re.findall(
        r"(?<![\w/-])tutela ((?:lessons |rules |token |history )?[a-z]+)([^#&|)\n]*)", text
    )
    assert len(commands) >= 20
    for command, rest in commands:
        known = re.findall(r"--[a-z-]+", rig.run(*command.split(), "--help"))
        assert set(re.findall(r"--[a-z-]+", rest)) <= set(known), command + rest


@pytest.mark.parametrize(
    ("page", "containing", "shows"),
    [
        ("ball-sorting.md", "tutela sim", "lessons    32"),
        ("commands.md", "tutela sim", '"lessons":16'),
        ("commands.md", "tutela replay", "rows     400"),
    ],
)
def test_the_scripted_runs_end(rig, page, containing, shows):
    assert shows in shell(rig, block(page, containing))


def test_the_token_commands_work_and_keep_the_token_private(rig):
    ball_sorting_hub(rig)
    assert "ann" in shell(rig, block("access.md", "token add"))
    assert (rig.folder / "r1.token").stat().st_mode & 0o077 == 0


def test_the_api_example_teaches_and_the_lessons_commands_carry_it_over(rig):
    hub = ball_sorting_hub(rig)
    taught = shell(rig, block("api.md", "curl"), URL=hub.url, TOKEN=hub.token)
    assert '"revision":1' in taught
    shell(rig, block("lesson-files.md", "tutela lessons"))
    carried = rig.run("lessons", "export", "--format", "jsonl", "--data", "fresh")
    assert json.loads(carried)["action"] == "sort_left"


def test_each_guarantee_names_tests_that_exist():
    named = re.findall(
        r"`([a-z0-9]+(?:_[a-z0-9]+){3,})`", (ROOT / "docs/guarantees.md").read_text()
    )
    files = [*ROOT.glob("crates/*/[st]*/**/*.rs"), *ROOT.glob("tests/e2e/*.py")]
    tests = set(re.findall(r"(?:fn|def) (\w+)\(", "\n".join(file.read_text() for file in files)))
    assert len(named) >= 30
    assert [name for name in named if name not in tests] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_each_path_that_a_guide_to_the_code_names_exists(page):
    named = re.findall(r"`([\w-]+/[\w./-]*)`", (ROOT / page).read_text())
    sources = [path for path in named if not path.startswith("target/")]
    folders = [ROOT, ROOT / "crates", ROOT / "web/page/js"]
    assert len(sources) >= 10
    assert [path for path in sources if not any((base / path).exists() for base in folders)] == []
