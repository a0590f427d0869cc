"""The commands that give and take away access. They run on the server, as its owner."""

import time as clock

import click

from cayley import tokens
from cayley.cli.output import say, say_table, warn
from cayley.errors import BadInput
from cayley.home import Home


@click.group()
def token() -> None:
    """Create, list and revoke tokens, or show the owner's.

    They are those of the daemon in CAYLEY_HOME. Changes hold at once, with no restart.

    Example: cayley token create builder
    """


@token.command()
@click.argument("user")
@click.option("--admin", is_flag=True, help="May see and cancel all jobs, and stop the daemon.")
def create(user: str, admin: bool) -> None:
    """Print a new token for USER. Only its hash is kept.

    Example: cayley token create builder --admin
    """
    say(tokens.create(Home().tokens, user, admin))
    warn(f"this is shown only once: {user} sets CAYLEY_TOKEN to it")


@token.command()
@click.argument("user")
def revoke(user: str) -> None:
    """Shut USER out. Their jobs go on until an admin cancels them.

    Example: cayley token revoke builder
    """
    tokens.revoke(Home().tokens, user)
    say(f"revoked the token of {user}")


@token.command()
def show() -> None:
    """Print the owner's token, for a tunnel or another program.

    A daemon on loopback asks for it until users are given tokens of their own.

    Example: cayley token show
    """
    home = Home()
    if home.tokens.exists():
        raise BadInput("each user has a token here: use `cayley token create NAME --admin`")
    say(tokens.owners(home.owner_token))


@token.command("list")
def list_() -> None:
    """List the users who have a token.

    Example: cayley token list
    """
    rows = [("USER", "ROLE", "CREATED")]
    for it in tokens.read(Home().tokens):
        created = clock.strftime("%Y-%m-%d %H:%M", clock.localtime(it.created))
        rows.append((it.user, "admin" if it.admin else "user", created))
    say_table(rows)
