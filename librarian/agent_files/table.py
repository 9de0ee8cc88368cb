"""Every agent: its files, when it loads each, and its limits. A new agent is one entry in `AGENTS`."""

from dataclasses import replace

from librarian.agent_files.table_types import Agent, Home, Kind, Limit, Lookup, Owner, Reach, SettingsFile
from librarian.domain.loads import ANYONE, When

INDEX = "MEMORY.md"
MOVED = ".topic.md"  # ends the name of a file that holds what was moved out of an overlong one


def _skills(folder: str) -> Kind:
    """The other files of a skill are mostly reference material from elsewhere, and are left alone."""
    return Kind(f"{folder}/{{name}}/SKILL.md", When.CALL, task="skill", listed=True)


def _commands(folder: str, suffix: str = ".md", *, listed: bool = False) -> Kind:
    return Kind(f"{folder}/**/{{name}}{suffix}", When.CALL, task="command", listed=listed)


def _subagents(folder: str) -> Kind:
    return Kind(f"{folder}/**/{{name}}.md", When.CALL, task="subagent", listed=True)


def _memory(folder: str, like: Kind) -> tuple[Kind, Kind]:
    """An index that loads at the start, and the topic files beside it."""
    return (
        replace(like, pattern=f"{folder}{INDEX}", notes=True),
        replace(like, pattern=f"{folder}*.md", notes=True, when=When.DEMAND, limit=None),
    )


def _auto_memory_is_off(setting: Lookup) -> bool:
    return setting("autoMemoryEnabled") is False or setting("$CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"


def _auto_memory_is_elsewhere(setting: Lookup) -> bool:
    return _auto_memory_is_off(setting) or bool(setting("autoMemoryDirectory"))


def _codex_memories_are_off(setting: Lookup) -> bool:
    return not setting("features.memories") or setting("memories.use_memories") is False


_CLAUDE_MD = Kind("CLAUDE.md", imports=True, reach=Reach.DISK, limit=Limit(lines=200, only_advised=True))
# Only `paths:` limits a rule. One with Cursor's `globs:` loads at the start.
_CLAUDE_RULES = Kind("rules/**/*.md", imports=True, globs="paths")
_CLAUDE_INDEX = Kind(INDEX, limit=Limit(size=25_000, lines=200))
_SUBAGENT_INDEX = replace(_CLAUDE_INDEX, task="subagent")
_CODEX_LIMIT = Limit(size=32 * 1024, in_bytes=True, setting="project_doc_max_bytes", shared=True)
_CODEX_MEMORY = Kind("", notes=True, private=True, is_off=_codex_memories_are_off)
_GEMINI_MD = Kind("GEMINI.md", renamed_by="context.fileName")
_COPILOT_RULES = Kind("instructions/**/{name}.md", When.CALL, task="rule", globs="applyto")
_CURSOR_RULES = Kind(
    ".cursor/rules/**/{name}.mdc", When.CALL, task="rule", globs="globs", always="alwaysapply"
)
# Releases have had 12,000 and 20,000 as the default. What fits the smaller loads in all of them.
_OPENCLAW_LIMIT = Limit(size=12_000, setting="agents.defaults.bootstrapMaxChars", head=0.7)
_OPENCLAW_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", INDEX)

AGENTS = (
    Agent(
        name="claude",
        title="Claude Code",
        in_projects=(
            replace(_CLAUDE_RULES, pattern=".claude/rules/**/*.md", reach=Reach.DISK),
            Kind(".claude/rules/**/*.mdc", When.NEVER),
            Kind(".claude/rules/**/*.markdown", When.NEVER),
            _skills(".claude/skills"),
            _commands(".claude/commands", listed=True),
            _subagents(".claude/agents"),
            *_memory(".claude/agent-memory/{name}/", _SUBAGENT_INDEX),
            *_memory(".claude/agent-memory-local/{name}/", replace(_SUBAGENT_INDEX, personal=True)),
            replace(_CLAUDE_MD, pattern=".claude/CLAUDE.md"),
            _CLAUDE_MD,
            replace(_CLAUDE_MD, pattern="CLAUDE.local.md", personal=True),
        ),
        homes=(
            Home(
                ("$CLAUDE_CONFIG_DIR", "~/.claude"),
                (
                    replace(_CLAUDE_MD, reach=None),
                    _CLAUDE_RULES,
                    _skills("skills"),
                    _commands("commands", listed=True),
                    _subagents("agents"),
                    *_memory("agent-memory/{name}/", _SUBAGENT_INDEX),
                    *_memory(
                        "projects/*/memory/",
                        replace(_CLAUDE_INDEX, owner=Owner.ENCODED_PATH, is_off=_auto_memory_is_elsewhere),
                    ),
                ),
            ),
            Home(("{autoMemoryDirectory}",), _memory("", replace(_CLAUDE_INDEX, is_off=_auto_memory_is_off))),
            Home(("/etc/claude-code",), (Kind("CLAUDE.md", imports=True),)),
            Home(("/Library/Application Support/ClaudeCode",), (Kind("CLAUDE.md", imports=True),)),
        ),
        settings=(
            SettingsFile("{home}/settings.json"),
            SettingsFile("{project}/.claude/settings.json", committed=True),
            SettingsFile("{project}/.claude/settings.local.json"),
        ),
        excludes="claudeMdExcludes",
        global_file="CLAUDE.md",
        drops_comments=True,
        also_reads=("AGENTS.md",),
        unless_it_has=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
    ),
    Agent(
        name="codex",
        title="Codex",
        in_projects=(
            _skills(".agents/skills"),
            _skills(".codex/skills"),
            _commands(".codex/prompts"),
            Kind("AGENTS.override.md", personal=True, reach=Reach.REPOSITORY, limit=_CODEX_LIMIT),
            Kind(
                "AGENTS.md",
                reach=Reach.REPOSITORY,
                limit=_CODEX_LIMIT,
                behind=("AGENTS.override.md",),
                fallbacks="project_doc_fallback_filenames",
            ),
        ),
        homes=(
            Home(
                ("$CODEX_HOME", "~/.codex"),
                (
                    Kind("AGENTS.override.md"),
                    Kind("AGENTS.md", behind=("AGENTS.override.md",)),
                    _skills("skills"),
                    _commands("prompts"),
                    # The rest of that folder is the raw material from which Codex writes these two.
                    replace(_CODEX_MEMORY, pattern="memories/memory_summary.md"),
                    replace(_CODEX_MEMORY, pattern=f"memories/{INDEX}", when=When.DEMAND),
                ),
            ),
            Home(("~/.agents",), (_skills("skills"),)),
        ),
        settings=(
            SettingsFile("{home}/config.toml"),
            SettingsFile("{project}/.codex/config.toml", committed=True),
        ),
        global_file="AGENTS.md",
    ),
    Agent(
        name="gemini",
        title="Gemini CLI",
        in_projects=(
            _skills(".gemini/skills"),
            _subagents(".gemini/agents"),
            Kind(".gemini/GEMINI.md"),
            replace(_GEMINI_MD, reach=Reach.REPOSITORY),
        ),
        homes=(
            Home(
                ("$GEMINI_CLI_HOME/.gemini", "~/.gemini"),
                (
                    _GEMINI_MD,
                    _skills("skills"),
                    _subagents("agents"),
                    *_memory("tmp/*/memory/", Kind(INDEX, private=True, owner=Owner.UNKNOWN)),
                ),
            ),
        ),
        settings=(
            SettingsFile("{home}/settings.json"),
            SettingsFile("{project}/.gemini/settings.json", committed=True),
        ),
        global_file="GEMINI.md",
    ),
    Agent(
        name="copilot",
        title="Copilot",
        in_projects=(
            replace(_COPILOT_RULES, pattern=".github/instructions/**/{name}.md"),
            _skills(".github/skills"),
            _commands(".github/prompts", ".prompt.md"),
            _subagents(".github/agents"),
            Kind(".github/copilot-instructions.md", reach=Reach.REPOSITORY),
            Kind("copilot-instructions.md"),
        ),
        homes=(
            Home(
                ("$COPILOT_HOME", "~/.copilot"),
                (Kind("copilot-instructions.md"), _COPILOT_RULES, _skills("skills"), _subagents("agents")),
            ),
        ),
        global_file="copilot-instructions.md",
        also_reads=("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    ),
    Agent(
        name="cursor",
        title="Cursor",
        in_projects=(
            _CURSOR_RULES,
            replace(_CURSOR_RULES, pattern=".cursor/rules/**/{name}.md"),
            _skills(".cursor/skills"),
            _commands(".cursor/commands"),
            _subagents(".cursor/agents"),
            Kind(".cursorrules"),
        ),
        also_reads=("AGENTS.md",),
    ),
    Agent(
        name="cline",
        title="Cline",
        in_projects=(
            _commands(".clinerules/workflows"),
            _skills(".clinerules/skills"),
            _skills(".cline/skills"),
            Kind(".clinerules/skills/**/*.md", When.DEMAND),
            Kind(".clinerules/**/*.md", globs="paths"),
            Kind(".clinerules"),
            # Roo, and other agents, are given the same folder by a rule.
            Kind("memory-bank/**/*.md", When.DEMAND, notes=True),
        ),
        homes=(
            Home(("~/Documents/Cline",), (Kind("Rules/**/*.md", globs="paths"), _commands("Workflows"))),
            Home(("~/.cline",), (_skills("skills"),)),
        ),
        also_reads=("AGENTS.md",),
    ),
    Agent(
        name="roo",
        title="Roo Code",
        in_projects=(
            Kind(".roo/rules/**/*.md"),
            Kind(".roo/rules-{name}/**/*.md", When.CALL, task="mode"),
            _skills(".roo/skills"),
            _commands(".roo/commands"),
            Kind(".roorules", behind=(".roo/rules",)),
            Kind(".roorules-{name}", When.CALL, task="mode"),
        ),
        homes=(
            Home(
                ("~/.roo",),
                (
                    Kind("rules/**/*.md"),
                    Kind("rules-{name}/**/*.md", When.CALL, task="mode"),
                    _skills("skills"),
                    _commands("commands"),
                ),
            ),
        ),
        also_reads=("AGENTS.md",),
    ),
    Agent(
        name="serena",
        title="Serena",
        in_projects=(Kind(".serena/memories/**/*.md", When.DEMAND, notes=True),),
        homes=(Home(("~/.serena",), (Kind("memories/**/*.md", When.DEMAND, notes=True),)),),
    ),
    Agent(
        name="openclaw",
        title="OpenClaw",
        homes=(
            Home(("$OPENCLAW_STATE_DIR", "~/.openclaw"), (replace(_skills("skills"), private=True),)),
            Home(
                ("{agents.defaults.workspace}", "$OPENCLAW_WORKSPACE_DIR", "{home}/workspace"),
                (
                    *(
                        Kind(name, private=True, limit=_OPENCLAW_LIMIT, topics="memory")
                        for name in _OPENCLAW_FILES
                    ),
                    # A daily note loads for two days at most.
                    Kind("memory/*.md", When.DEMAND, notes=True, private=True),
                    replace(_skills("skills"), private=True),
                ),
            ),
        ),
        settings=(SettingsFile("{home}/openclaw.json"),),
    ),
)

# A folder of notes with a MEMORY.md, anywhere else, is taken to be laid out as Claude Code's is.
UNKNOWN_AGENT = Agent(
    name=ANYONE, title="Claude Code", in_projects=_memory("", _CLAUDE_INDEX), drops_comments=True
)

BY_NAME = {agent.name: agent for agent in AGENTS}
# The environment variables that move a home.
HOME_VARIABLES = tuple(
    folder[1:].partition("/")[0]
    for agent in AGENTS
    for home in agent.homes
    for folder in home.folders
    if folder.startswith("$")
)
