"""Brings forward what earlier releases stored of Sessions."""

from reproscope.compute.core.specification import Migration

FROM_FORMAT_1 = Migration()
