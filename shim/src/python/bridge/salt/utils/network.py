"""Addresses and interfaces."""

import importlib
import ipaddress
from typing import Any, Callable

_network = importlib.import_module("salt.modules.network")

interfaces, ip_addrs, ip_addrs6 = _network.interfaces, _network.ip_addrs, _network.ip_addrs6


def _accepts(parse: Callable[[Any], Any]) -> Callable[[Any], bool]:
    def accepts(ip: Any) -> bool:
        try:
            parse(ip)
        except ValueError:
            return False
        return True

    return accepts


is_ip, is_ipv4, is_ipv6 = _accepts(ipaddress.ip_address), _accepts(ipaddress.IPv4Address), _accepts(ipaddress.IPv6Address)


def ip_in_subnet(addr: str, cidr: str) -> bool:
    return ipaddress.ip_address(addr) in ipaddress.ip_network(cidr)
