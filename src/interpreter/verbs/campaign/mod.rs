//! The verbs of a campaign.

mod aliases;
mod choosing;
mod journal;
mod recap;
mod transfer;
mod undo;

use super::{Operand, Parameter, Reach, Verb};

const JOURNAL_WORDS: Parameter =
    Parameter::optional("N | today | notes | WORD", Operand::Free).or(&journal::WORDS).repeated();
const EXPORTED_TABLE: &[Parameter] = &[
    Parameter::GAME,
    Parameter::required("NAME", Operand::Table),
    Parameter::word("markdown | csv | foundry", &["markdown", "csv", "foundry"]),
];

pub(super) const VERBS: [Verb; 11] = [
    Verb::new(
        "undo",
        "[N]",
        Reach::Words,
        undo::undo,
        "Take back the last line that changed something. `undo 3` takes back three, and it goes back to the start of the campaign.",
    )
    .taking(&[Parameter::optional("N", Operand::Free)]),
    Verb::new("redo", "[N]", Reach::Words, undo::redo, "Bring back what `undo` took, with the same dice.")
    .taking(&[Parameter::optional("N", Operand::Free)]),
    Verb::new("note", "TEXT", Reach::Line, journal::note, "Write the rest of the line in the journal.")
    .taking(&[Parameter::required("TEXT", Operand::Free)]).quick(),
    Verb::new("secret", "COMMAND", Reach::Secret, journal::secret, "Keep a line out of the players' recap, as in `secret note The heron lies` or `secret d20`.")
    .taking(&[Parameter::required("COMMAND", Operand::Free)]).giving_way(),
    Verb::new(
        "journal",
        "[N | all] [today] [notes] [WORD]… [players | gm] [lines] [-o FILE.md | FILE.html] [overwrite]",
        Reach::Words,
        journal::journal,
        "Show who did what, or search it for words. It shows the last 20 lines unless told. A file has them all, and is the players' recap, without what is secret, unless `gm` is added. `lines` shows every line as it was typed.",
    )
    .taking(&[JOURNAL_WORDS, Parameter::OUTPUT]),
    Verb::new(
        "alias",
        "[NAME [= LINE]]",
        Reach::Line,
        aliases::alias,
        "Give a line a name, or list the names. After `alias fireball = roll 8d6`, `fireball +2` rolls 8d6+2.",
    )
    .taking(&[Parameter::optional("NAME [= LINE]", Operand::Alias)]),
    Verb::new("unalias", "NAME", Reach::Words, aliases::unalias, "Remove an alias.")
    .taking(&[Parameter::required("NAME", Operand::Alias)]),
    Verb::new("campaign", "[NAME]", Reach::Words, choosing::campaign, "Play in another campaign, or start one. It stays the one in use, unless `--campaign` names another.")
    .taking(&[Parameter::optional("NAME", Operand::Campaign)]).giving_way(),
    Verb::new(
        "campaigns",
        "",
        Reach::Words,
        choosing::campaigns,
        "List the campaigns.",
    ),
    Verb::new(
        "export",
        "[journal | table [GAME] NAME [markdown | csv | foundry]] [-o FILE] [overwrite]",
        Reach::Words,
        transfer::export,
        "Write the campaign as JSON, its journal, or a table for another tool. Without `-o`, it is printed.",
    )
    .taking(&[Parameter::optional("journal | table NAME", Operand::Branch(&[("journal", &[JOURNAL_WORDS]), ("table", EXPORTED_TABLE)])), Parameter::OUTPUT]),
    Verb::new(
        "restore",
        "FILE [overwrite]",
        Reach::Words,
        transfer::restore,
        "Bring back a campaign that `export` wrote. It goes into an empty campaign, unless `overwrite` is added.",
    )
    .taking(&[Parameter::required("FILE", Operand::Path), Parameter::word("overwrite", &["overwrite"])]),
];
