//! Amounts, addresses, limits and roles, and their plain words.
