"""Results as tables for a document: `document` lays them out, and each format has a file."""
