//! The prompt: its help through the library, and the whole of it through a pseudo-terminal.

mod assistance;
#[cfg(unix)]
mod editing;
#[cfg(unix)]
mod playing;
#[cfg(unix)]
mod terminal;
