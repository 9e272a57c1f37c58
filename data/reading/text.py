"""The former home of `read_text`, until its last caller imports it from the package."""

from reproscope.data.reading import read_text

__all__ = ["read_text"]
