"""Addresses and interfaces."""

import importlib
import ipaddress
import re
from typing import Any, Callable, Optional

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


def mac2eui64(mac: str, prefix: Optional[str] = None) -> Optional[str]:
    """The interface identifier in hex, or with `prefix` the whole address. None if that is no network."""
    digits = re.sub(r"[.:-]", "", mac).lower()
    # Salt sets the bit that the RFC inverts, and hosts have been given addresses that way.
    identifier = f"{int(digits[:2], 16) | 2:02x}{digits[2:6]}fffe{digits[6:]}"
    if prefix is None:
        return ":".join(re.findall("....", identifier))
    try:
        network = ipaddress.ip_network(prefix, strict=False)
        return f"{network[int(identifier, 16)]}/{network.prefixlen}"
    except (ValueError, IndexError):
        return None
