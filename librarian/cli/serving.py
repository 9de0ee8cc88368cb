"""`mcp`."""

from enum import StrEnum
from typing import Annotated

import typer

from librarian.cli.options import AGENTS, optional_scope
from librarian.cli.output import say
from librarian.domain.memory import GLOBAL


class ToolSet(StrEnum):
    BASIC = "basic"
    ALL = "all"


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=AGENTS)(mcp)


def mcp(
    tools: Annotated[ToolSet, typer.Option(help="`basic` is remember, recall and feedback.")] = ToolSet.BASIC,
    scope: Annotated[str | None, typer.Option(help="The scope of calls that name none.")] = None,
    http: Annotated[
        bool, typer.Option("--http", help="Serve streamable HTTP on loopback, in place of stdio.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --http. 0 takes a free one.")] = 3201,
    print_token: Annotated[
        bool, typer.Option("--print-token", help="Print the token that --http asks for.")
    ] = False,
) -> None:
    """Serve memories to an agent over the Model Context Protocol."""
    from librarian.library import Library

    library = Library(actor="agent")
    if print_token:
        say(library.upkeep.token("mcp"))
        return
    from librarian.agents.mcp_server import build_server, serve_http, working_scope

    scope = optional_scope(scope) or (GLOBAL if http else working_scope(library))
    server = build_server(library, scope, every_tool=tools is ToolSet.ALL)
    if http:
        serve_http(server, port, library.upkeep.token("mcp"), lambda url: say(f"Serving {url}", err=True))
    else:
        server.run()
