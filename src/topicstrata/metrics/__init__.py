"""Scores of topics, trees and documents. They read arrays and know no model."""
