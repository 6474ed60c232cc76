"""Emulated hardware wallets for tests, each with an owner who reads the screen and answers."""
