/// What keeps the program from using its surroundings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TerminalFailure {
    #[error("there is no data folder to keep campaigns in")]
    NoDataFolder,
    #[error("cannot write the output: {reason}")]
    OutputFailed { reason: String },
    #[error("that key is not UTF-8")]
    KeyNotUtf8,
    #[error("cannot read from this terminal")]
    Unreadable,
}
