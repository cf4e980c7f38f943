//! What could come next in a line that is being typed.
