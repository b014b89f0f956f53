"""Names and routes, with the C library's resolver on a private network that the test breaks."""

import asyncio
import threading

from harness.island import NXDOMAIN, SERVFAIL, SILENCE, on_island
from harness.receiver import Receiver
from harness.sending import changed, policy_of, sending
from pg_outbox.limits import Limits

HERE = ["127.0.0.1"]
DELIVERED = {"code": 200}
RESOLVER_DOWN = {"error": "local", "response": "the dispatcher's DNS resolver is not answering"}
NO_NETWORK = {"error": "local", "response": "the dispatcher has no route to any network"}
# These addresses are on the island's dead link, or have no route from it.
OFFSHORE = ["127.0.0.0/8", "10.8.0.0/16", "fd08::/16"]


async def post_to(hosts, policy):
    """The facts of one request to each host, all begun at once, in the order that they ended."""
    with Receiver() as receiver:
        async with sending(policy) as sender:

            async def post(host):
                return host, await sender.post(receiver.url(host=host))

            return dict([await ended for ended in asyncio.as_completed(map(post, hosts))])


async def one_slow_name(island, policy):
    island.zones["example"] = HERE
    island.delays["slow.example"] = 1.1
    return await post_to(["slow.example", *(f"fast{n}.example" for n in range(20))], policy)


def test_a_slow_name_is_delivered_and_delays_no_other(db):
    facts = on_island(one_slow_name, policy_of(db))
    assert list(facts.values()) == [DELIVERED] * 21
    assert list(facts)[-1] == "slow.example"


async def a_failing_search_domain(island, policy):
    island.zones |= {"shop.example": HERE, "broken.internal": SERVFAIL, "app.ok.internal": HERE}
    return await post_to(["shop.example", "app"], policy), island.asked


def test_search_domains_work_as_they_do_for_the_system(db):
    conf = "search broken.internal ok.internal\noptions ndots:5"
    facts, asked = on_island(a_failing_search_domain, policy_of(db), resolv_conf=conf)
    assert facts == {"shop.example": DELIVERED, "app": DELIVERED}
    assert "shop.example.broken.internal" in asked


async def dead_domains(island, policy):
    island.zones |= {"gone.example": NXDOMAIN, "lame.example": SERVFAIL, "mute.example": SILENCE}
    return await post_to(["gone.example", "lame.example", "mute.example"], policy)


def test_a_customers_dead_domain_is_the_customers_failure(db):
    facts = on_island(dead_domains, changed(policy_of(db), timeout=1.2))
    assert [each["error"] for each in facts.values()] == ["dns"] * 3


async def a_resolver_that_fails(island, policy):
    with Receiver() as receiver:
        url = receiver.url(host="shop.example")
        async with sending(policy) as sender:
            island.zones[""] = SERVFAIL
            refused = await sender.post(url)

            # It drops queries, and is back before the lookup gives up.
            island.zones[""] = SILENCE
            asyncio.get_running_loop().call_later(1.7, island.zones.update, {"": HERE})
            return [refused, await sender.post(url), await sender.post(url)]


def test_a_resolver_that_is_down_is_our_fault(db):
    facts = on_island(
        a_resolver_that_fails, policy_of(db), resolv_conf="options timeout:2 attempts:1"
    )
    assert facts == [RESOLVER_DOWN, RESOLVER_DOWN, DELIVERED]


async def many_dead_name_servers(island, policy):
    island.zones |= {"dead.example": SILENCE, "shop.example": HERE}
    with Receiver() as receiver:
        urls = [receiver.url(host=f"{n}.dead.example") for n in range(90)]
        async with sending(policy, limits=Limits(requests=100, connections=200)) as sender:
            # Each name's second request finds its first lookup still running.
            dead = [await asyncio.gather(*map(sender.post, urls)) for _ in range(2)]
            sender.advise(changed(policy, timeout=20), 0)  # still less than those lookups last
            healthy = await sender.post(receiver.url(host="shop.example"))
    lookups = sum(thread.name.startswith("AnyIO") for thread in threading.enumerate())
    return sorted({facts["error"] for facts in dead[0] + dead[1]}), healthy, lookups


def test_dead_name_servers_hold_up_neither_other_names_nor_the_exit(db):
    # The lookups would last longer than on_island waits for its process.
    policy, conf = changed(policy_of(db), timeout=0.7), "options timeout:30 attempts:5"
    errors, healthy, lookups = on_island(many_dead_name_servers, policy, resolv_conf=conf)
    assert (errors, healthy) == (["dns"], DELIVERED)
    assert 90 <= lookups <= 92


async def known_dead_names(island, policy):
    island.zones |= {"dead.example": SERVFAIL, "shop.example": HERE}
    with Receiver() as receiver:
        urls = [receiver.url(host=f"{n}.dead.example") for n in range(30)]
        async with sending(policy, limits=Limits(requests=10, connections=20)) as sender:
            for url in urls:
                await sender.post(url)
            island.zones["dead.example"] = SILENCE
            dead = await asyncio.gather(*map(sender.post, urls))
            return dead[-1]["error"], await sender.post(receiver.url(host="shop.example"))


def test_names_that_failed_before_cannot_take_every_thread(db):
    assert on_island(known_dead_names, changed(policy_of(db), timeout=0.7)) == ("dns", DELIVERED)


async def routes_come_and_go(island, policy):
    island.zones |= {"four.example": ["10.8.0.1"], "six.example": ["fd08::1"]}
    hosts = ["four.example", "six.example", "10.8.0.1"]
    unplugged = await post_to(hosts, policy)
    island.plug_in()
    return unplugged, await post_to(hosts, policy)


def test_no_network_is_our_fault_and_an_unreachable_host_is_not(db):
    policy = changed(policy_of(db), timeout=1.5, allow_networks=OFFSHORE)
    unplugged, plugged = on_island(routes_come_and_go, policy)
    assert list(unplugged.values()) == [NO_NETWORK] * 3
    errors = {host: facts["error"] for host, facts in plugged.items()}
    assert errors == {"four.example": "timeout", "six.example": "connect", "10.8.0.1": "timeout"}


async def a_link_that_dies(island, policy):
    island.plug_in()
    island.zones["shop.example"] = ["10.8.0.1"]
    async with sending(policy) as sender:
        first = await sender.post("http://shop.example/")
        island.zones = {"": SERVFAIL}
        return first["error"], await sender.post("http://shop.example/")


def test_a_link_that_loses_dns_too_is_our_fault_though_the_name_was_known(db):
    policy = changed(policy_of(db), timeout=1.5, allow_networks=OFFSHORE)
    assert on_island(a_link_that_dies, policy) == ("timeout", RESOLVER_DOWN)


async def some_addresses_are_dead(island, policy):
    island.plug_in()
    island.zones["closed.example"] = ["127.0.0.2", "127.0.0.3", "127.0.0.4", *HERE]
    island.zones["mixed.example"] = ["fd08::1", "10.8.0.1", *HERE]
    return await post_to(["closed.example", "mixed.example"], policy)


def test_one_live_address_is_enough(db):
    facts = on_island(some_addresses_are_dead, changed(policy_of(db), allow_networks=OFFSHORE))
    assert list(facts.values()) == [DELIVERED] * 2
