//! Saved state, the journal and undo.
