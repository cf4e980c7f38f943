use crate::diagnostic::counted;

/// What cannot be done in this campaign.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CampaignMistake {
    #[error("`{name}` cannot be a campaign's name")]
    BadName { name: String },
    #[error("no campaigns are saved here, so there is no other to go to")]
    NoOtherCampaigns,
    #[error("{who}'s `{field}` does not fit the rules while `{layer}` cannot be read")]
    ChangeWithoutLayer { who: String, field: String, layer: String },
    #[error("another terminal changed what this line depends on while you were answering")]
    Overtaken,
    #[error("the campaign has no text of `{name}`")]
    NoCopyOfLayer { name: String },
    #[error("this campaign has been played in, and a restore would replace all of it")]
    RestoreOverPlay,
    #[error("`{verb}` cannot follow a change in the same line")]
    UndoAfterChange { verb: String },
    #[error("there is nothing to {verb}")]
    NothingToUndo { verb: String },
    #[error("`{verb}` can go only {}, not {wanted}", counted(*.most, "line"))]
    UndoTooFar { verb: String, most: usize, wanted: usize },
}
