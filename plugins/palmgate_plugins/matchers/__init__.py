"""Matcher plugins: from features to scores."""
