/// What the players should know, though it failed no line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Notice {
    #[error("`{name}` is a new campaign")]
    NewCampaign { name: String },
    #[error("{description}")]
    Misfit { description: String },
    #[error("{count} more values do not fit the rules")]
    MoreMisfits { count: usize },
    #[error("{note}")]
    LoadNote { note: String },
    #[error("{file}: {note}")]
    ImportNote { file: String, note: String },
    #[error("playing without `{name}` until it can be read")]
    LayerMissing { name: String },
    #[error("`{name}` stays as it last worked")]
    LayerKept { name: String },
}
