"""Everyday helpers."""

import sys

from salt import Package

sys.modules[__name__].__class__ = Package
