"""`mcp` and `serve`."""

import os
import sys
from contextlib import nullcontext
from enum import StrEnum
from typing import Annotated

import typer

from librarian.cli.options import optional_scope
from librarian.cli.output import say, warn
from librarian.domain.memory import GLOBAL
from librarian.extras import require


class ToolSet(StrEnum):
    BASIC = "basic"
    ALL = "all"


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


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 3200,
    daemon: Annotated[bool, typer.Option("--daemon", help="Also dream once a night.")] = False,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Any but loopback needs --allow-host.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients reach the server by.")
    ] = None,
    print_token: Annotated[
        str | None,
        typer.Option(metavar="HOLDER", help="Print the token of `agent`, `operator` or `operator:NAME`."),
    ] = None,
    revoke_token: Annotated[
        str | None, typer.Option(metavar="HOLDER", help="End this holder's token, at once.")
    ] = None,
    list_tokens: Annotated[bool, typer.Option("--list-tokens", help="List who holds a token.")] = False,
) -> None:
    """Serve the REST API and the web view."""
    from librarian.library import Library

    library = Library(hurried=True)
    if revoke_token is not None:
        library.tokens.revoke(revoke_token)
        say(f"The token of {revoke_token} no longer works.", err=True)
    if print_token is not None:
        say(library.tokens.issue(print_token))
    if list_tokens:
        for name in library.tokens.names():
            say(name)
    if list_tokens or (revoke_token, print_token) != (None, None):
        return
    require("server", "librarian serve")
    from librarian.daemon.child import dream_now
    from librarian.daemon.nightly import dreaming_nightly
    from librarian.daemon.signals import on_ending
    from librarian.web.server import Server

    given = library.settings.server
    hosts = (*given.allowed_hosts, *(allow_host or ()))
    settings = given.model_copy(update={"host": host or given.host, "allowed_hosts": hosts})
    server = Server(library, settings, port, lambda stop: dream_now(library.home.absolute(), stop))
    library.tokens.issue("agent")
    token = library.tokens.issue("operator")
    with on_ending(server.stop), dreaming_nightly(library.home) if daemon else nullcontext():
        say(f"Serving {server.url}", err=True)
        if sys.stderr.isatty():
            say("The web view: ", (f"{server.url}/#token={token}", "cyan"), err=True)
        else:  # a log is no place for a token
            say(f"The web view: {server.url}/#token=$(librarian serve --print-token operator)", err=True)
        if not server.is_local:
            warn("tokens and memories cross the network unencrypted, unless a proxy adds TLS")
        server.run()
    if server.left_threads:
        os._exit(0)  # each of their changes is whole or absent, as after any kill
