"""libcurl's connections, driven by the event loop.

pycurl's AsyncCurlMulti registers each socket with the loop for each request, and makes a timer
for each change of libcurl's. Here the loop watches one selector, which holds them all.
"""

import asyncio
import math
import selectors
from time import monotonic

import pycurl

from pg_outbox.exchange import Exchange, Options
from pg_outbox.failures import out_of

MAX_IDLE = 110  # seconds; some gateways silently forget a connection after two minutes
BODY_WAIT = 1.0  # the most seconds for the rest of a reply, once its status is known
SPARE_HANDLES = 256
EVENTS = {
    pycurl.POLL_IN: selectors.EVENT_READ,
    pycurl.POLL_OUT: selectors.EVENT_WRITE,
    pycurl.POLL_INOUT: selectors.EVENT_READ | selectors.EVENT_WRITE,
}


def standing_options(ca_file: str) -> Options:
    return {
        pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.PROXY: "",  # left unset, these two are read from the environment
        pycurl.NOPROXY: "",
        pycurl.CAINFO: ca_file,
        pycurl.PROXY_CAINFO: ca_file,
        pycurl.CAPATH: None,  # with a folder too, the file is parsed for every connection
        pycurl.PROXY_CAPATH: None,
        pycurl.NOSIGNAL: True,
        pycurl.UPLOAD_BUFFERSIZE: 16 << 10,  # one TLS record; each request in flight holds it
        pycurl.MAXAGE_CONN: MAX_IDLE,
        pycurl.DNS_CACHE_TIMEOUT: 2,  # each request brings its addresses
    }


class Pool:
    def __init__(self, connections: int, options: Options) -> None:
        self.connections, self.options = connections, options
        self.loop = asyncio.get_running_loop()
        self.selector = selectors.DefaultSelector()
        self.loop.add_reader(self.selector.fileno(), self.on_ready)
        self.multi: pycurl.CurlMulti | None = None
        self.running: dict[pycurl.Curl, tuple[Exchange, asyncio.Future[None]]] = {}
        self.spare: list[pycurl.Curl] = []
        self.watched: set[int] = set()
        self.timer: asyncio.TimerHandle | None = None
        self.timer_due = math.inf
        self.sweeper: asyncio.TimerHandle | None = None
        self.idle_timer: asyncio.TimerHandle | None = None
        self.answered: set[Exchange] = set()

    async def perform(self, exchange: Exchange, usual: Options, special: Options) -> None:
        """Every request sets the same `usual` options, so its handle can serve the next.

        A handle that was given `special` ones serves no other request.
        """
        multi = self.multi or self.open()
        curl = self.spare.pop() if self.spare else self.new_handle()
        reusable = False
        try:
            for option, value in (usual | special if special else usual).items():
                curl.setopt(option, value)
            exchange.attach(curl)
            ended = self.loop.create_future()
            multi.add_handle(curl)
            self.running[curl] = exchange, ended
            self.sweeper = self.sweeper or self.loop.call_later(BODY_WAIT / 2, self.sweep)
            await ended
            reusable = not special and not exchange.code
        finally:
            self.finish(curl)
            if reusable and len(self.spare) < SPARE_HANDLES:
                curl.setopt(pycurl.POSTFIELDS, b"")  # or it would keep the body in memory
                self.spare.append(curl)
            else:
                curl.close()

    def new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        for option, value in self.options.items():
            curl.setopt(option, value)
        # A DNS cache of its own, since libcurl walks the whole cache after every request.
        own = pycurl.CurlShare()
        own.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_DNS)
        curl.setopt(pycurl.SHARE, own)
        return curl

    def open(self) -> pycurl.CurlMulti:
        try:
            self.multi = pycurl.CurlMulti()
        except pycurl.error:
            raise out_of("file descriptors") from None  # it needs a pair to wake itself
        # At the limit, libcurl closes the connection that has been idle longest.
        self.multi.setopt(pycurl.M_MAX_TOTAL_CONNECTIONS, self.connections)
        self.multi.setopt(pycurl.M_MAXCONNECTS, self.connections)
        self.multi.setopt(pycurl.M_SOCKETFUNCTION, self.watch)
        self.multi.setopt(pycurl.M_TIMERFUNCTION, self.set_timer)
        return self.multi

    def watch(self, what: int, socket: int, _multi: object, _data: object) -> None:
        if socket in self.watched:
            self.watched.remove(socket)
            self.selector.unregister(socket)
        if what in EVENTS:
            self.selector.register(socket, EVENTS[what])
            self.watched.add(socket)

    def set_timer(self, milliseconds: int) -> None:
        """A timer that would fire too soon is left alone, which is cheaper than moving it."""
        due = monotonic() + milliseconds / 1000
        if milliseconds >= 0 and due < self.timer_due:
            if self.timer:
                self.timer.cancel()
            self.timer_due = due
            self.timer = self.loop.call_later(milliseconds / 1000, self.on_timer)

    def on_timer(self) -> None:
        self.timer, self.timer_due = None, math.inf
        if self.multi:
            self.multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
            self.collect(self.multi)
            self.set_timer(self.multi.timeout())

    def on_ready(self) -> None:
        if self.multi:
            for key, _ in self.selector.select(0):
                self.multi.socket_action(key.fd, 0)
            self.collect(self.multi)

    def collect(self, multi: pycurl.CurlMulti) -> None:
        _, succeeded, failed = multi.info_read()
        for curl, code, message in failed:
            self.running[curl][0].note_failure(curl, code, message)
            self.finish(curl)
        for curl in succeeded:
            self.finish(curl)

    def finish(self, curl: pycurl.Curl) -> None:
        if self.multi and curl in self.running:
            _, ended = self.running.pop(curl)
            self.multi.remove_handle(curl)
            if not ended.done():
                ended.set_result(None)

    def sweep(self) -> None:
        """Ends each reply that has had its status since the sweep before."""
        answered = {curl: each for curl, (each, _) in self.running.items() if each.status}
        for curl, exchange in answered.items():
            if exchange in self.answered:
                self.finish(curl)
        self.answered = set(answered.values())
        if self.idle_timer:
            self.idle_timer.cancel()
        if self.running:
            self.sweeper = self.loop.call_later(BODY_WAIT / 2, self.sweep)
        else:
            # libcurl closes old connections only when it looks for one to use.
            self.sweeper = None
            self.idle_timer = self.loop.call_later(MAX_IDLE, self.hang_up)

    def hang_up(self) -> None:
        if self.multi and not self.running:
            self.multi.close()
            self.multi = None
            for socket in list(self.watched):
                self.watch(pycurl.POLL_REMOVE, socket, None, None)
            while self.spare:
                self.spare.pop().close()

    def close(self) -> None:
        for curl, (_, ended) in list(self.running.items()):
            ended.cancel()
            self.finish(curl)
        self.hang_up()
        self.loop.remove_reader(self.selector.fileno())
        self.selector.close()
