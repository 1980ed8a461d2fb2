"""Extractor plugins: from a crop to features."""
