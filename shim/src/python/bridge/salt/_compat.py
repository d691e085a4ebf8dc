"""What Salt once had to bring along."""

import ipaddress

__all__ = ["ipaddress"]
