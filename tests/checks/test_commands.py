import json

import pytest

# A file that defines the task NAME, and how a line runs it.
RUNNERS = {
    "Makefile": ("NAME:\n\t./seed --all", "make NAME"),
    "justfile": ("NAME:\n  ./seed --all", "just NAME"),
    "Taskfile.yml": ("tasks:\n  NAME: ./seed --all", "task NAME"),
    "mise.toml": ('[tasks]\nNAME = "./seed --all"', "mise run NAME"),
    "package.json": ('{"scripts": {\n"NAME": "./seed --all"\n}}', "npm run NAME"),
    "composer.json": ('{"scripts": {\n"NAME": "./seed --all"\n}}', "composer NAME"),
    "deno.json": ('{"tasks": {\n"NAME": "./seed --all"\n}}', "deno task NAME"),
    "pyproject.toml": ('[tool.poe.tasks]\nNAME = "./seed --all"', "poe NAME"),
    "mix.exs": ('defp aliases do\n[\n  NAME: ["run seed"]\n]\nend', "mix NAME"),
}
WITH_NO_LINE_TO_KNOW_IT_BY = {
    "tox.ini": ("[testenv:NAME]\ncommands = x", "tox -e NAME"),
    "noxfile.py": ("def NAME(session): ...", "nox -s NAME"),
    "Rakefile": ("task :NAME do\nend", "bundle exec rake NAME"),
    "build.gradle": ('tasks.register("NAME") {}', "./gradlew NAME"),
    "routes/console.php": ("<?php Artisan::command('NAME', $f);", "php artisan NAME"),
}


@pytest.mark.parametrize("file", [*RUNNERS, *WITH_NO_LINE_TO_KNOW_IT_BY])
@pytest.mark.long
def test_a_renamed_task_is_found_in_a_fence(project, file):
    text, command = (RUNNERS | WITH_NO_LINE_TO_KNOW_IT_BY)[file]
    fence = f"```bash\n$ {command}  # fills the tables\n```"
    project.expect(
        {file: text.replace("NAME", "fill"), "gradlew": "x"},
        {file: text.replace("NAME", "populate")},
        {fence.replace("NAME", "fill"): ("fill", "populate" if file in RUNNERS else None)},
        [fence.replace("NAME", "populate")],
    )


def test_a_framework_has_tasks_that_the_project_does_not_define(project):
    project.expect(
        {"Rakefile": "namespace :demo do\n  task :seed do\n  end\nend", "mix.exs": "x"},
        {"Rakefile": "load_tasks"},
        {"Run `rake demo:seed`.": ("demo:seed", None)},
        ["Run `rake db:seed` and `mix ecto.migrate`."],
    )


def test_the_package_manager_is_held_to_the_lock_file(project):
    project.expect(
        {"package.json": json.dumps({"scripts": {"dev": "x", "test": "y"}}), "package-lock.json": "{}"},
        {"package-lock.json": None, "bun.lock": "lock", "uv.lock": "other"},
        {
            "Start with `npm run dev`.": ("npm", "bun"),
            "Check with `npm test`.": ("npm", "bun run"),
            "Install with `npm ci`.": ("npm", None),
            "Package manager: yarn": ("yarn", "bun"),
            "Test with `poetry run pytest`.": ("poetry", "uv"),
        },
        [
            "Users run `npm install -g shop`, `npx shop` or `pip install shop`.",
            "Never use `npm install`.",
            "Start with `bun run dev` or `npm run dev`.",
        ],
    )


@pytest.mark.parametrize(
    ("locks", "wrong"),
    [
        (["pnpm-lock.yaml"], ["pnpm"]),
        (["yarn.lock"], ["yarn"]),
        (["package-lock.json", "bun.lock"], []),
        ([], []),
    ],
)
def test_only_a_lone_rival_lock_file_disproves_npm(project, locks, wrong):
    project.commit(dict.fromkeys(locks, "lock") | {"package.json": "{}", "CLAUDE.md": "Run `npm install`."})
    assert [flaw.spans[0].replacement for flaw in project.flaws()] == wrong


def test_npm_needs_run_and_does_not_run_a_dependency(project):
    manifest = {"scripts": {"test:watch": "x"}, "devDependencies": {"storybook": "8"}}
    project.expect(
        {"package.json": json.dumps(manifest)},
        {},
        {
            "Run `npm test:watch`.": ("test:watch", "run test:watch"),
            "Run `npm run storybook`.": ("storybook", None),
        },
        ["Run `yarn storybook`."],
    )


def test_only_the_projects_own_program_has_its_flags_checked(project):
    cli = 'parser.add_argument("--{}", action="store_true")\ndef main(out_dir): ...'
    project.expect(
        {"pyproject.toml": '[project.scripts]\nshop = "cli:main"', "cli.py": cli.format("dry-run")},
        {"cli.py": cli.format("preview")},
        {
            "Try `uv run shop sync --dry-run`.": ("--dry-run", "--preview"),
            "Try `python cli.py --loudly`.": ("--loudly", None),
        },
        ["Try `shop --out-dir x --help -- --loudly`, or `git push --dry-run`."],
    )


def test_a_workspace_member_is_picked_by_a_name_that_it_has(project):
    project.expect(
        {"core/Cargo.toml": '[package]\nname = "shop-core"'},
        {},
        {"Run `cargo test -p shop-engine`.": ("shop-engine", None)},
        ["Run `cargo test -p shop-core`, `cargo test -p my-crate` or `cargo install --bin other`."],
    )
