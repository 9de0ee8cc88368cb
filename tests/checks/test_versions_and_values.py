import json


def test_a_runtime_is_held_to_its_least_version_and_its_pin(project):
    project.expect(
        {
            "go.mod": "module shop\n\ngo 1.24",
            "pyproject.toml": '[project]\nrequires-python = ">=3.11"',
            ".nvmrc": "22",
            "composer.json": '{"require": {"php": "^8.3"}}',
            "mix.exs": '[elixir: "~> 1.17"]',
            "Package.swift": "// swift-tools-version: 6.0\nplatforms: [.iOS(.v17)]",
        },
        {},
        {
            "- **Go version**: 1.21+": ("1.21", "1.24"),
            "Needs Python 3.9 or later.": ("3.9", "3.11"),
            "Built on Node.js 18.": ("18", "22"),
            "- PHP 8.1": ("8.1", "8.3"),
            "- Elixir 1.14": ("1.14", "1.17"),
            "- Swift 5.9": ("5.9", "6.0"),
            "- iOS 16+": ("16", "17"),
        },
        [
            "Needs Node 18+, Python 3.13 and Go 1.24.",
            "Generics came in Go 1.18.",
            "Python 3.8 lacked this.",
            "We go 2 levels deep.",
        ],
    )


def test_a_library_is_held_to_its_manifest(project):
    packages = {"react": "^19.1.0", "next": "15.2.0", "redis": "^4.0.0", "uuid": "^9.0.0"}
    pom = "<properties><spring-ai.version>1.0.3</spring-ai.version></properties>"
    project.expect(
        {
            "package.json": json.dumps({"dependencies": packages}),
            "pom.xml": pom,
            "Gemfile": 'gem "rails", "~> 8.0"',
        }
        | {"compose.yml": "services:\n  db:\n    image: postgres:17-alpine"},
        {},
        {
            "- React 18 with hooks": ("18", "19"),
            "| Part | Version |\n|---|---|\n| Next.js | 14.1 |": ("14.1", "15.2"),
            "```xml\n<spring-ai.version>1.0.2</spring-ai.version>\n```": ("1.0.2", "1.0.3"),
            "- Rails 7.1": ("7.1", "8.0"),
            "- PostgreSQL 15": ("15", "17"),
            "```yaml\nimage: postgres:16-alpine\n```": ("16-alpine", "17-alpine"),
        },
        [
            "React 19.2, or React 18+.",
            "Redis 3 holds each UUID v4.",
            "Read the next 5 lines.",
            "PostgreSQL 17.2",
        ],
    )


def test_a_library_that_is_not_there(project):
    kept = "pandas\nrequests\nopenpyxl\n"
    project.expect(
        {"requirements.txt": kept + "acme-sdk\nlxml", "app.py": "import sqlite3, difflib"},
        {"requirements.txt": kept + "acme-cloud", "app.py": "import sqlite3"},
        {
            "Calls go out via `acme-sdk`.": ("acme-sdk", "acme-cloud"),
            "## Stack\n\n- Pages are parsed by `lxml`": ("lxml", None),
            "## Stack\n\n- difflib: for near matches": ("difflib", None),
            "## Dependencies\n\n- pandas\n- requests\n- tqdm": ("tqdm", None),
        },
        [
            "## Dependencies\n\n- pandas\n- requests\n- sqlite3",
            "Use `pandas`, not `lxml`.",
            "Edit with Neovim.",
        ],
    )


def test_a_value_is_held_to_the_code(project):
    code = "MAX_RETRIES = {}\nIDLE_TIMEOUT = 30000\napp.listen(host, port={})\napp.mount('{}', admin_app)"
    project.expect(
        {
            "app.py": code.format(3, 8080, "/admin"),
            "ruff.toml": "line-length = 110",
            ".prettierrc": '{"singleQuote": true}',
        },
        {"app.py": code.format(5, 9090, "/staff")},
        {
            "- `MAX_RETRIES` (default: 3)": ("3", "5"),
            "| Name | Default |\n|---|---|\n| `MAX_RETRIES` | 4 |": ("4", "5"),
            "The API listens on port 8080.": ("8080", "9090"),
            "The back office is at `/admin`.": ("/admin", "/staff"),
            "Line length: 88": ("88", "110"),
            "Prettier formats with double quotes.": ("double", "single"),
        },
        [
            "- `IDLE_TIMEOUT` defaults to 30 seconds",
            "Set `MAX_RETRIES=1` to fail fast.",
            "PostgreSQL listens on port 5432.",
            "Commit messages have a line length of 72.",
        ],
    )


def test_a_count_is_made_the_way_that_was_right_when_it_was_written(project):
    tools = {f"src/tools/{name}.py": name for name in ("__init__", "add", "find", "drop")}
    project.expect(
        tools
        | {
            "mcp.py": "@tool()\ndef a(): ...\n@tool()\ndef b(): ...",
            "tests/test_a.py": "def test_a(): ...\n" * 4,
        },
        {"src/tools/move.py": "move", "src/tools/copy.py": "copy", "mcp.py": "@tool()\ndef a(): ...\n" * 7}
        | {"tests/test_b.py": "def test_b(): ...\n" * 2},
        {
            "The server has 3 tools.": ("3", "5"),
            "Three tools are offered.": ("Three", "Five"),
            "- `src/tools/` holds 12 tools": ("12", "5"),
            "- `mcp.py` registers 2 tools": ("2", "7"),
            "The suite has 4 tests.": ("4", "6"),
        },
        ["The server has 5 tools.", "Claude has 40 tools.", "It has about 3 tools.", "Wait 3 seconds."],
    )
