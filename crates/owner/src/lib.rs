//! What an owner does: set up, watch, change, stop.
