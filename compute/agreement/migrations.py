"""Brings forward what earlier releases stored of Agreement."""

from compute.specification import Migration

FROM_FORMAT_1 = Migration()
