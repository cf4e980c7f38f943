//! A rules interpreter for tabletop role-playing games.
