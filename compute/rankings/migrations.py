"""Brings forward what earlier releases stored of Rankings."""

from compute.specification import Migration

FROM_FORMAT_1 = Migration()
