//! Takes this computer's paths out of an export.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Archive, LayerCopies, LayerCopy};
use crate::diagnostic::Span;
use crate::rulebook::Value;
use crate::state::Setup;
use crate::syntax::command::{covered, parse_line};

/// The last part of a path, whichever system it was written on.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

/// The line, with only the file's name after each `load` and `unload`.
fn without_folders(line: &str) -> Option<String> {
    let statements = line.contains(['/', '\\']).then(|| parse_line(&Span::typed(line)).ok())??;
    let mut text = statements.first()?.tokens[0].span.source.text.clone();
    for statement in statements.iter().rev() {
        let verb = statement.tokens.iter().take(2).position(|token| token.is("load") || token.is("unload"));
        let path = verb.and_then(|verb| covered(&statement.tokens[verb + 1..]));
        if let Some(path) = path.filter(|path| Path::new(path.text()).has_root() || path.text().contains(':')) {
            text.replace_range(path.start..path.end, file_name(path.text()));
        }
    }
    Some(text)
}

impl Archive {
    fn setups(&mut self) -> impl Iterator<Item = &mut Arc<Setup>> {
        let swaps = self.undo.iter_mut().chain(&mut self.redo).filter_map(|step| step.changed.setup.as_mut());
        [&mut self.setup].into_iter().chain(swaps.flat_map(|swap| [&mut swap.from, &mut swap.to]))
    }

    /// The layers that are loaded, and then those that `undo` or `redo` could bring back.
    pub(super) fn layer_paths(&mut self) -> Vec<PathBuf> {
        let mut seen = BTreeSet::new();
        self.setups().flat_map(|setup| setup.layers.clone()).filter(|path| seen.insert(path.clone())).collect()
    }

    /// Takes in the layers' texts, and names each by its file alone.
    pub(super) fn make_portable(&mut self, copies: &LayerCopies) {
        let mut names: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        for path in self.layer_paths() {
            let own = file_name(&path.to_string_lossy()).to_owned();
            let mut name = PathBuf::from(&own);
            for number in 2.. {
                if !self.layers.contains_key(&name) {
                    break;
                }
                name = format!("{number}/{own}").into();
            }
            let files = copies.get(&path).map(|copy| copy.files.clone()).unwrap_or_default();
            self.layers.insert(name.clone(), LayerCopy { files, is_detached: false });
            names.insert(path, name);
        }
        for setup in self.setups().filter(|setup| !setup.layers.is_empty()) {
            Arc::make_mut(setup).layers.iter_mut().for_each(|path| *path = names[path].clone());
        }
        let mut shortened = BTreeMap::new();
        let steps = self.undo.iter_mut().chain(&mut self.redo).map(|step| &mut step.line);
        for line in steps.chain(self.journal.iter_mut().map(|entry| &mut entry.line)) {
            if let Some(short) = without_folders(line).filter(|short| short != line) {
                shortened.insert(std::mem::replace(line, short.clone()), short);
            }
        }
        // `undo` and `redo` quote their lines.
        let shorten =
            |text: &str| shortened.iter().fold(text.to_owned(), |text, (long, short)| text.replace(long, short));
        let results =
            self.journal.iter_mut().flat_map(|entry| &mut entry.results).map(|result| result.outcome.to_mut());
        for outcome in results.filter(|outcome| outcome.facts.contains_key("line")) {
            outcome.said.iter_mut().for_each(|said| said.text = shorten(&said.text));
            for fact in outcome.facts.values_mut() {
                for item in if let Value::List(items) = fact { &mut items[..] } else { std::slice::from_mut(fact) } {
                    if let Value::Text(text) = item {
                        *text = shorten(text).into();
                    }
                }
            }
        }
    }
}
