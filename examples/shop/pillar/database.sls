# docs/sources.md shows how to keep this in Vault, or encrypted.
database_password: replace-me
