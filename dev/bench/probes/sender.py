"""The sender's CPU for one HTTPS request, with no database and no loop around it."""

import sys

from bench.contenders import outbox, packages
from bench.lab import Figures, Lab
from bench.nginx import nginx, url
from bench.processes import run
from harness.dispatcher import THIS_TREE
from harness.sending import policy_of


def sender_cpu(lab: Lab, kept_alive: bool, commit: str | None = None, names: int = 0) -> Figures:
    """Of this tree, or of a commit. A new connection has a whole handshake, never a resumed one.

    With `names`, the requests go to so many host names in turn, and not to an address.
    """
    python, env = (packages.release(commit), {}) if commit else (sys.executable, THIS_TREE)
    route, count = ("hook", 30_000) if kept_alive else ("once", 1_500)
    with outbox.empty(lab) as db, nginx() as receiver:
        arguments = [url(route, tls=True), receiver.authority.file, policy_of(db)]
        arguments += [str(lab.scaled(count)), str(lab.scaled(names) if names else 0)]
        command = [python, packages.PEERS / "sender_cpu.py", *arguments]
        return {"cpu": float(run(command, **env))}
