"""The table: what is compared with what, and the ratio that pg-outbox aims for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.contenders.outbox import Outbox
from bench.contenders.peers import Graphile, Peer, Pgmq, Pgqueuer
from bench.contenders.post_office import PostOffice
from bench.lab import Figures, Lab
from bench.probes.claim import claim, claim_time
from bench.probes.drain import drain
from bench.probes.email import email
from bench.probes.enqueue import CLIENTS, enqueue
from bench.probes.fleet import fleet
from bench.probes.idle import idle
from bench.probes.latency import latency
from bench.probes.receivers import all_hanging, endless_interim_replies, large_heads, many_hosts
from bench.probes.sender import sender_cpu
from bench.workload import ENDPOINTS, TIMEOUT


class Probe:
    """A measurement with its arguments. Lines that name the same Probe share its runs.

    A `slow` one is run once unless a number of runs is asked for.
    """

    def __init__(
        self, measure: Callable[..., Figures], *subject: object, slow: bool = False, **how: object
    ) -> None:
        self.run: Callable[[Lab], Figures] = lambda lab: measure(lab, *subject, **how)
        self.slow = slow
        self.of_peer = any(isinstance(each, Peer | PostOffice) for each in subject)
        arguments = [*map(repr, subject), *(f"{name}={value}" for name, value in how.items())]
        self.name = f"{measure.__name__}({', '.join(arguments)})"


@dataclass(frozen=True)
class Line:
    """One comparison. Its ratio is turned so that higher is better for pg-outbox."""

    work: str
    ours: Probe
    against: str
    theirs: Probe | float
    target: float | None
    figure: str = "rate"
    unit: str = "/s"

    @property
    def higher_is_better(self) -> bool:
        return self.unit == "/s"


US = Outbox()
DRAIN = Probe(drain, US)
CLAIM = Probe(claim, US)
FIRST_RELEASE = "e167650"


def customers_hosts() -> list[Line]:
    work = "5,000 HTTPS hosts, p99 under a second"
    ours = Probe(fleet, US, guess=1800)
    peers = [
        Graphile(in_flight=1000, batch=1000, refetch_ms=50),
        Pgqueuer(in_flight=3000, batch=400),
    ]
    lines = []
    for polls, how, guess in [(False, "", 400), (True, ", edited not to NOTIFY", 1800)]:
        for peer in peers:
            theirs = Probe(fleet, replace(peer, polls=polls), guess=guess)
            lines.append(Line(work, ours, peer.name + how, theirs, 2))
    return lines


def new_connections() -> list[Line]:
    ours, theirs = (Probe(drain, one, handshakes=True, warm_up=1000) for one in (US, Graphile()))
    return [Line("A new TLS connection for each webhook", ours, Graphile.name, theirs, 1.1)]


def distant_mail() -> list[Line]:
    ours, theirs = (Probe(email, one, connections=3, ms_away=2) for one in (US, PostOffice()))
    return [Line("Email, the database 2 ms away", ours, PostOffice.name, theirs, 2)]


def one_process() -> list[Line]:
    work = f"Webhooks, one process, {ENDPOINTS} endpoints"
    bare = Pgqueuer(client="aiohttp", batch=50)
    return [
        Line(work, DRAIN, "pgqueuer, same HTTP client", Probe(drain, Pgqueuer()), 2),
        Line(work, DRAIN, "pgqueuer, bare aiohttp", Probe(drain, bare), 2),
    ]


def two_slots() -> list[Line]:
    ours = Probe(drain, Outbox(slots=2))
    return [
        Line("Webhooks, 2 slots", ours, against, Probe(drain, Graphile(processes=processes)), 1)
        for processes, against in [(1, "graphile-worker"), (2, "graphile-worker, 2 processes")]
    ]


def one_hangs() -> list[Line]:
    """The window is the first timeout: one period of a worker that fills up and stalls."""

    def line(in_flight: int, ours: Outbox, target: float | None) -> Line:
        theirs = Graphile(in_flight=in_flight)
        return Line(
            f"1 endpoint in {ENDPOINTS} hangs, {in_flight:,} sends in flight",
            Probe(drain, ours, hanging=1, seconds=TIMEOUT, warm_up=0, slow=True),
            "graphile-worker",
            Probe(drain, theirs, hanging=1, seconds=TIMEOUT, warm_up=0, slow=True),
            target,
        )

    # One send for each endpoint holds pg-outbox to a limit near the peer's fastest. At the
    # dispatcher's own limit the peer has more workers to lose before it stalls.
    return [line(ENDPOINTS, Outbox(max_in_flight=1), 4), line(1000, US, None)]


def isolation() -> list[Line]:
    """The healthy endpoints together are held to the rate of all the endpoints together."""
    return [
        Line(
            f"Healthy endpoints, {hanging} of {ENDPOINTS} hanging {when}",
            Probe(drain, US, hanging=hanging, mid_run=mid_run),
            "none hanging",
            DRAIN,
            target,
        )
        for hanging, target in [(1, 0.9), (20, 0.7)]
        for mid_run, when in [(False, "from the start"), (True, "from mid-run")]
    ]


def claim_and_ack() -> list[Line]:
    return [Line("Claim + ack in SQL", CLAIM, "pgmq read + archive", Probe(claim, Pgmq()), 2)]


def old_snapshot() -> list[Line]:
    work = "Claim + ack, an old snapshot open"
    ours = Probe(claim, US, old_snapshot=True)
    theirs = Probe(claim, Pgmq(), old_snapshot=True, slow=True)
    return [
        Line(work, ours, "pgmq read + archive", theirs, 5),
        Line(work, ours, "no old snapshot", CLAIM, 0.5),
    ]


def producing() -> list[Line]:
    lines = []
    for draining, beside in [(True, "a worker posting"), (False, "nothing draining")]:
        ours = Probe(enqueue, US, draining=draining)
        for peer, call, target in [(Graphile(refetch_ms=50), "add_job", 2), (Pgmq(), "send", 1)]:
            theirs = Probe(enqueue, peer, draining=draining)
            work = f"Enqueue, {CLIENTS} clients, {beside}"
            lines.append(Line(work, ours, f"{peer.name} {call}", theirs, target))
            if draining:
                work = "Posted by that worker meanwhile"
                lines.append(Line(work, ours, peer.name, theirs, None, "delivered"))
    return lines


def commit_to_receiver() -> list[Line]:
    ours, theirs = Probe(latency, US), Probe(latency, Graphile())
    return [
        Line(f"Commit to receiver, idle, {figure}", ours, Graphile.name, theirs, 1, figure, "ms")
        for figure in ("median", "p99")
    ]


def mail() -> list[Line]:
    """At the default, and with as many connections as a sender in a hurry would open."""
    return [
        Line(
            f"Email, text and HTML, {connections} connections",
            Probe(email, US, connections=connections),
            PostOffice.name,
            Probe(email, PostOffice(), connections=connections),
            2,
        )
        for connections in (3, 20)
    ]


def crowded_queue() -> list[Line]:
    work = "A claim: 5M pending, 100k endpoints, 10k out"
    crowded = Probe(claim_time, crowded=True, slow=True)
    return [Line(work, crowded, "a small queue", Probe(claim_time, crowded=False), 0.5, "ms", "ms")]


def at_rest() -> list[Line]:
    ours = Probe(idle, slow=True)
    return [
        Line("An idle dispatcher, share of a core", ours, "the limit", 1.0, 1, "cpu", "%"),
        Line("An idle dispatcher, memory", ours, "the limit", 100.0, 1, "memory", "MB"),
    ]


def cost_of_a_request() -> list[Line]:
    lines = []
    for kept_alive, how, target in [(True, "kept alive", 1.67), (False, "a new connection", 2.86)]:
        ours = Probe(sender_cpu, kept_alive=kept_alive)
        theirs = Probe(sender_cpu, kept_alive=kept_alive, commit=FIRST_RELEASE)
        work = f"The sender's CPU, HTTPS, {how}"
        lines.append(Line(work, ours, "the first release", theirs, target, "cpu", "µs"))
    many, one = (Probe(sender_cpu, kept_alive=True, names=names) for names in (3000, 1))
    work = "The sender's CPU, HTTPS, kept alive to 3,000 names"
    return [*lines, Line(work, many, "one name", one, None, "cpu", "µs")]


def hard_receivers() -> list[Line]:
    hosts = Probe(many_hosts, files=1024, slow=True)
    heads = Probe(large_heads, slow=True)
    hanging = Probe(all_hanging, slow=True)
    interim = Probe(endless_interim_replies)
    return [
        Line("10,000 HTTPS hosts, 1,024 files: failures", hosts, "the limit", 0, 1, "failures", ""),
        Line("400 replies with 4 MB of headers", heads, "the limit", 300, 1, "memory", "MB"),
        Line("3,000 HTTPS endpoints hang", hanging, "the limit", 500, 1, "memory", "MB"),
        Line("300 webhooks beside endless 102s", interim, "the limit", 2000, 1, "ms", "ms"),
    ]


ROWS = {
    "fleet": customers_hosts(),
    "handshake": new_connections(),
    "drain": one_process(),
    "slots": two_slots(),
    "hang": one_hangs(),
    "isolation": isolation(),
    "claim": claim_and_ack(),
    "snapshot": old_snapshot(),
    "enqueue": producing(),
    "latency": commit_to_receiver(),
    "email": mail(),
    "email-far": distant_mail(),
    "crowded": crowded_queue(),
    "idle": at_rest(),
    "sender": cost_of_a_request(),
    "receivers": hard_receivers(),
}
